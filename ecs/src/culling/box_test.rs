//! The exact test of one oriented box, against all planes of a frustum at once.

use fearless_simd::{f32x8, prelude::*};
use glam::{Affine3A, Vec3A};

use crate::geometry::{Aabb, Frustum};

/// A frustum as a structure of arrays, with a plane in each lane.
pub(super) struct PlaneLanes([[f32; 8]; 4]);

impl PlaneLanes {
    pub fn new(Frustum(planes): &Frustum) -> Self {
        Self(std::array::from_fn(|axis| std::array::from_fn(|lane| planes[lane % planes.len()][axis])))
    }

    /// The opposite of [`Frustum::rejects`], but faster, and conservative by its own rounding error.
    #[inline(always)]
    pub fn touch<S: Simd>(&self, simd: S, bounds: &Aabb, pose: &Affine3A) -> bool {
        let (center, half) = (pose.transform_point3a(bounds.center().into()), bounds.half_extents());
        let mut farthest = self.dot(simd, center) + self.component(simd, 3);
        for axis in 0..3 {
            farthest = self.dot(simd, pose.matrix3.col(axis)).abs().mul_add(half[axis], farthest);
        }
        farthest.simd_ge(-bounds.rounding_error(pose)).all_true()
    }

    /// The dot product of each plane's normal with a vector.
    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, vector: Vec3A) -> f32x8<S> {
        let (x, y, z) = (self.component(simd, 0), self.component(simd, 1), self.component(simd, 2));
        x.mul_add(vector.x, y.mul_add(vector.y, z * vector.z))
    }

    #[inline(always)]
    fn component<S: Simd>(&self, simd: S, axis: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0[axis])
    }
}
