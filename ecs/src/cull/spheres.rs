//! The vector test that settles nearly every entity.

use fearless_simd::{f32x16, prelude::*};

use super::{
    block::{LANES, RowSet, bits},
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
}

/// The spheres of a block's rows.
pub(super) struct SphereBlock<S: Simd> {
    pub vectors: [Spheres<S>; LANES],
    /// How many of those it has.
    pub len: usize,
    /// Whether each box holds its sphere's centre.
    pub centered: bool,
}

impl<S: Simd> SphereBlock<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self {
            vectors: [Spheres { x: zero, y: zero, z: zero, radius: zero }; LANES],
            len: 0,
            centered: false,
        }
    }

    /// The rows that are not among `vectors` or are wholly outside a plane, and those whose boxes are sure to be seen.
    #[inline(always)]
    pub fn overlap(&self, vectors: u64, frustum: &Frustum, trickle: &mut Trickle) -> (RowSet, RowSet) {
        let (mut outside, mut sure) = ([u16::MAX; LANES], [0; LANES]);
        // Copies stay in registers.
        let (planes, mut ahead, depth) = (frustum.0, *trickle, if self.centered { 0.0 } else { 1.0 });
        for vector in bits(vectors).map(|vector| vector % LANES) {
            let Spheres { x, y, z, radius } = self.vectors[vector];
            ahead.drip(3);
            let mut distances = [x; 6];
            for (distance, plane) in distances.iter_mut().zip(planes) {
                *distance = x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)));
            }
            let [a, b, c, d, e, f] = distances;
            let nearest = a.min(b).min(c.min(d)).min(e.min(f));
            outside[vector] = nearest.simd_lt(-radius).to_bitmask() as u16;
            sure[vector] = nearest.simd_gt(radius * depth).to_bitmask() as u16;
        }
        *trickle = ahead;
        (RowSet::of_lanes(outside), RowSet::of_lanes(sure))
    }
}
