//! The vector test that settles nearly every entity.

use fearless_simd::{f32x16, prelude::*};

use super::{
    block::{LANES, RowSet},
    prefetch::Trickle,
};
use crate::{Frustum, Kind, bounds::ROUNDING};

#[derive(Clone, Copy)]
pub(super) struct Spheres<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
    pub z: f32x16<S>,
    pub radius: f32x16<S>,
}

impl<S: Simd> Spheres<S> {
    #[inline(always)]
    pub fn points(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { x: zero, y: zero, z: zero, radius: zero }
    }

    /// Scales each radius, and widens it by the rounding error of the test.
    ///
    /// The radius of a sphere that is not finite is not finite either, so it touches every view
    /// without being inside one, and the exact test gets to report it.
    #[inline(always)]
    pub fn reaching<K: Kind>(self, reaches: [f32; LANES]) -> Self {
        let reaches = f32x16::load_array(self.x.token(), reaches);
        let radius = if K::SCALES { self.radius * reaches } else { reaches };
        let size = self.x.abs() + self.y.abs() + self.z.abs() + radius;
        Self { radius: size.mul_add(ROUNDING, radius), ..self }
    }

    /// Of some of a block's `vectors`, the rows not wholly outside any plane, and those wholly inside all.
    #[inline(always)]
    pub fn overlap(
        block: &[Self],
        vectors: u64,
        frustum: &Frustum,
        trickle: &mut Trickle,
    ) -> (RowSet, RowSet) {
        let [mut touching, mut inside] = [[0; LANES]; 2];
        // Copies stay in registers.
        let (planes, mut ahead) = (frustum.0, *trickle);
        for (vector, &Self { x, y, z, radius }) in block.iter().enumerate().take(LANES) {
            if vectors >> vector & 1 == 0 {
                continue;
            }
            ahead.drip(3);
            let mut distances = [x; 6];
            for (distance, plane) in distances.iter_mut().zip(planes) {
                *distance = x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)));
            }
            let [a, b, c, d, e, f] = distances;
            let nearest = a.min(b).min(c.min(d)).min(e.min(f));
            touching[vector] = (!nearest.simd_lt(-radius)).to_bitmask() as u16;
            inside[vector] = nearest.simd_gt(radius).to_bitmask() as u16;
        }
        *trickle = ahead;
        (RowSet::of_lanes(touching), RowSet::of_lanes(inside))
    }
}
