//! The 3 x 4 matrix that records hold.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, prelude::*};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::simd::{Floats, from_blocks, transpose_blocks};

/// The three rows of an affine matrix: a `mat3x4f` in WGSL, applied as `vec4(point, 1) * pose`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose(pub [Vec4; 3]);

impl Pose {
    pub(crate) const IDENTITY: Self = Self([Vec4::X, Vec4::Y, Vec4::Z]);
    pub(crate) const NAN: Self = Self([Vec4::NAN; 3]);

    /// The same pose, moved by an offset.
    #[inline]
    pub(crate) fn translated(self, offset: Vec3) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + Vec4::W * offset[axis]))
    }

    /// The matrix product `self * local`, with as many rows in a vector as fit. It equals the product of
    /// the two as [`Affine3A`]s with every instruction set, since it fuses no multiply and add.
    #[inline(always)]
    pub(crate) fn compose<S: Simd>(&self, simd: S, local: &Self) -> Self {
        let blocks = Floats::<S>::LEN / 4;
        let mut product = [[0.0; 4]; 4];
        for first in (0..3).step_by(blocks) {
            let rows = from_blocks(simd, |block| self.0[(first + block).min(2)].into());
            // Transposing four copies spreads each element over its block.
            let [x, y, z, _] = transpose_blocks(simd, [rows; 4]);
            let translation =
                rows.to_bits() & S::u32s::from_fn(simd, |lane| if lane % 4 == 3 { !0 } else { 0 });
            let sum =
                x * local.splat_row(simd, 0) + y * local.splat_row(simd, 1) + z * local.splat_row(simd, 2);
            (sum + Floats::<S>::from_bits(translation))
                .store_slice(product[first..][..blocks].as_flattened_mut());
        }
        Self([product[0].into(), product[1].into(), product[2].into()])
    }

    #[inline(always)]
    fn splat_row<S: Simd>(&self, simd: S, row: usize) -> Floats<S> {
        Floats::<S>::block_splat(f32x4::load_array_ref(simd, self.0[row].as_ref()))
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
