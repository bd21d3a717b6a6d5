//! Converts [`Transform`]s to matrices, a vector of them at a time.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::{
    components::Transform,
    geometry::Pose,
    simd::{Floats, load_transposed, store_transposed},
};

/// The positions relative to `origin`, and the scales, of each lane's transform.
#[inline(always)]
pub(crate) fn positions_and_scales<'a, S: Simd>(
    simd: S,
    row: impl Fn(usize) -> &'a Transform,
    origin: Vec3A,
) -> ([Floats<S>; 3], [Floats<S>; 3]) {
    let [x, y, z, scale_x] = load_transposed(
        simd,
        #[inline(always)]
        |lane| four_floats::<4>(row(lane)),
    );
    let [_, _, scale_y, scale_z] = load_transposed(
        simd,
        #[inline(always)]
        |lane| four_floats::<6>(row(lane)),
    );
    ([x - origin.x, y - origin.y, z - origin.z], [scale_x, scale_y, scale_z])
}

/// Writes each lane's matrix, relative to `origin`. It follows [`Transform::to_affine`] step for step,
/// so that both give the same bits.
///
/// Returns values with the signs of the determinants, which are not finite if the matrix is not.
#[inline(always)]
pub(crate) fn store_matrices<'a, S: Simd>(
    simd: S,
    row: impl Fn(usize) -> &'a Transform + Copy,
    origin: Vec3A,
    poses: &mut [Pose],
) -> Floats<S> {
    let [x, y, z, w] = load_transposed(
        simd,
        #[inline(always)]
        |lane| four_floats::<0>(row(lane)),
    );
    let (one, two) = (Floats::<S>::splat(simd, 1.0), Floats::<S>::splat(simd, 2.0));
    let factor = two / ((x * x + z * z) + (y * y + w * w));
    // These loads overlap the division's latency.
    let ([px, py, pz], [sx, sy, sz]) = positions_and_scales(simd, row, origin);
    let (x2, y2, z2) = (x * factor, y * factor, z * factor);
    let (xx, yy, zz, xy, xz, yz) = (x2 * x, y2 * y, z2 * z, y2 * x, z2 * x, z2 * y);
    let (wx, wy, wz) = (x2 * w, y2 * w, z2 * w);
    store_row(simd, [(one - yy - zz) * sx, (xy - wz) * sy, (xz + wy) * sz, px], 0, poses);
    store_row(simd, [(xy + wz) * sx, (one - xx - zz) * sy, (yz - wx) * sz, py], 1, poses);
    store_row(simd, [(xz - wy) * sx, (yz + wx) * sy, (one - xx - yy) * sz, pz], 2, poses);
    // The product with zero carries over a NaN or an infinity, and nothing else.
    (px + py + pz + xx + yy + zz + w).mul_add(0.0, sx * sy * sz)
}

#[inline(always)]
fn store_row<S: Simd>(simd: S, columns: [Floats<S>; 4], row: usize, poses: &mut [Pose]) {
    store_transposed(
        simd,
        columns,
        #[inline(always)]
        |lane, floats| poses[lane].0[row] = floats.into(),
    );
}

/// Four of a transform's ten floats as one load, though they may span two fields.
#[inline(always)]
fn four_floats<const FIRST: usize>(transform: &Transform) -> [f32; 4] {
    const { assert!(FIRST + 4 <= 10 && std::mem::offset_of!(Transform, scale) == 7 * size_of::<f32>()) };
    // SAFETY: `Transform` is `repr(C)`, and by the assertion its ten floats have no padding between them.
    unsafe { std::ptr::from_ref(transform).cast::<f32>().add(FIRST).cast::<[f32; 4]>().read() }
}
