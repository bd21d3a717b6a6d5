//! Checks that records share.

use glam::Affine3A;

use crate::{error::Fault, geometry::Pose};

/// Checks several values at once, since a sum is finite only if its terms are.
#[inline(always)]
pub(super) fn check_finite(sum: f32) -> Result<(), Fault> {
    if sum.is_finite() { Ok(()) } else { Err(Fault::BadValue) }
}

/// The pose of a box, which must be invertible because shaders invert it.
#[inline(always)]
pub(super) fn invertible(pose: &Affine3A) -> Result<Pose, Fault> {
    match pose.matrix3.determinant() {
        volume if volume.is_normal() => Ok(pose.into()),
        volume if volume.is_finite() => Err(Fault::FlatBox),
        _ => Err(Fault::NotFinite),
    }
}

/// Clamps to 0..1.
#[inline(always)]
pub(super) fn saturate(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}
