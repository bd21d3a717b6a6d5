//! The vector test that settles nearly every entity.

use fearless_simd::{f32x16, prelude::*};

use crate::{Frustum, Kind, bounds::ROUNDING};

pub(super) const LANES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Spheres<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
    pub z: f32x16<S>,
    pub radius: f32x16<S>,
}

/// A bit for each sphere.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    /// Not wholly outside any plane.
    pub touching: u64,
    /// Wholly inside all of them.
    pub inside: u64,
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

    #[inline(always)]
    pub fn overlap(&self, frustum: &Frustum) -> Overlap {
        let mut nearest = f32x16::splat(self.x.token(), f32::MAX);
        for plane in &frustum.0 {
            let distance = self.x.mul_add(plane.x, self.y.mul_add(plane.y, self.z.mul_add(plane.z, plane.w)));
            nearest = nearest.min(distance);
        }
        Overlap {
            touching: (!nearest.simd_lt(-self.radius)).to_bitmask(),
            inside: nearest.simd_gt(self.radius).to_bitmask(),
        }
    }
}
