//! The exact test of one box, against all planes at once.

use fearless_simd::{f32x8, prelude::*};
use glam::{Affine3A, Vec3A};

use crate::{Aabb, Frustum};

/// A frustum with a plane in each lane.
pub(crate) struct Sides([[f32; 8]; 4]);

impl Sides {
    pub fn new(Frustum(planes): &Frustum) -> Self {
        Self(std::array::from_fn(|part| std::array::from_fn(|lane| planes[lane % planes.len()][part])))
    }

    /// Like [`Frustum::rejects`] but quicker, and wider by its own rounding error.
    #[inline(always)]
    pub fn touch<S: Simd>(&self, simd: S, bounds: &Aabb, pose: &Affine3A) -> bool {
        let (center, half) = (pose.transform_point3a(bounds.center().into()), bounds.half_extents());
        let mut farthest = self.along(simd, center) + self.part(simd, 3);
        for axis in 0..3 {
            farthest = self.along(simd, pose.matrix3.col(axis)).abs().mul_add(half[axis], farthest);
        }
        farthest.simd_ge(-bounds.rounding(pose)).all_true()
    }

    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, vector: Vec3A) -> f32x8<S> {
        let (x, y, z) = (self.part(simd, 0), self.part(simd, 1), self.part(simd, 2));
        x.mul_add(vector.x, y.mul_add(vector.y, z * vector.z))
    }

    #[inline(always)]
    fn part<S: Simd>(&self, simd: S, part: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0[part])
    }
}
