//! The 3 x 4 matrix that records hold.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f32x16, prelude::*};
use glam::{Affine3A, Mat4, Vec4};

use crate::simd::shuffle;

/// The three rows of an affine matrix: a `mat3x4f` in WGSL, applied as `vec4(point, 1) * pose`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose(pub [Vec4; 3]);

impl Pose {
    pub(crate) const IDENTITY: Self = Self([Vec4::X, Vec4::Y, Vec4::Z]);
    pub(crate) const NAN: Self = Self([Vec4::NAN; 3]);

    /// The matrix product `self * local`, with all three rows in one vector. It equals the product of
    /// the two as [`Affine3A`]s with every instruction set, since it fuses no multiply and add.
    #[inline(always)]
    pub(crate) fn compose<S: Simd>(&self, simd: S, local: &Self) -> Self {
        let [x, y, z] = [self.row(simd, 0), self.row(simd, 1), self.row(simd, 2)];
        let (rows, zero) = (x.combine(y).combine(z.combine(z)), f32x16::splat(simd, 0.0));
        let product = shuffle(simd, rows, rows, [0; 4]) * f32x16::block_splat(local.row(simd, 0))
            + shuffle(simd, rows, rows, [1; 4]) * f32x16::block_splat(local.row(simd, 1))
            + shuffle(simd, rows, rows, [2; 4]) * f32x16::block_splat(local.row(simd, 2))
            + shuffle(simd, zero, rows, [0, 1, 2, 7]);
        let [x, y, z, _] = bytemuck::cast(product.to_array());
        Self([x, y, z])
    }

    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, row: usize) -> f32x4<S> {
        f32x4::load_array_ref(simd, self.0[row].as_ref())
    }
}

impl From<&Affine3A> for Pose {
    #[inline(always)]
    fn from(pose: &Affine3A) -> Self {
        let [x, y, z] = [pose.x_axis, pose.y_axis, pose.z_axis].map(|axis| axis.extend(0.0));
        let rows = Mat4::from_cols(x, y, z, pose.translation.extend(0.0)).transpose();
        Self([rows.x_axis, rows.y_axis, rows.z_axis])
    }
}

impl From<Pose> for Affine3A {
    #[inline(always)]
    fn from(Pose([x, y, z]): Pose) -> Self {
        Self::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }
}
