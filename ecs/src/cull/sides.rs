//! The exact test of one box, against all planes at once.

use fearless_simd::{f32x8, prelude::*};
use glam::{Affine3A, Vec3A};

use crate::{Aabb, Frustum};

/// A frustum with a plane in each lane.
pub(crate) struct Sides<S: Simd>([f32x8<S>; 4]);

impl<S: Simd> Sides<S> {
    #[inline(always)]
    pub fn new(simd: S, frustum: &Frustum) -> Self {
        let [a, b, c, d, e, f] = frustum.0.map(|plane| plane.to_array());
        let part = |part: usize| [a[part], b[part], c[part], d[part], e[part], f[part], e[part], f[part]];
        let mut parts = [f32x8::splat(simd, 0.0); 4];
        for (index, vector) in parts.iter_mut().enumerate() {
            *vector = f32x8::load_array(simd, part(index));
        }
        Self(parts)
    }

    /// Like [`Frustum::rejects`] but quicker, and wider by its own rounding error.
    #[inline(always)]
    pub fn touch(&self, bounds: &Aabb, pose: &Affine3A) -> bool {
        let (center, half) = (pose.transform_point3a(bounds.center().into()), bounds.half_extents());
        let mut farthest = self.along(center) + self.0[3];
        for axis in 0..3 {
            farthest = self.along(pose.matrix3.col(axis)).abs().mul_add(half[axis], farthest);
        }
        farthest.simd_ge(-bounds.rounding(pose)).all_true()
    }

    #[inline(always)]
    fn along(&self, vector: Vec3A) -> f32x8<S> {
        let [x, y, z, _] = self.0;
        x.mul_add(vector.x, y.mul_add(vector.y, z * vector.z))
    }
}
