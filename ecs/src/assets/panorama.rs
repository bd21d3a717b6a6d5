//! Equirectangular HDR environment maps.

use std::sync::Arc;

use glam::{UVec2, Vec3};

/// An equirectangular environment map of linear radiance.
///
/// +Y is along the top, +X in the middle, and +Z to the right of +X.
#[doc(alias("environment map", "HDRI"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Panorama {
    size: UVec2,
    radiance: Arc<Vec<Vec3>>,
}

impl Panorama {
    /// The value that replaces infinity: the largest half float, from which the texel has likely overflowed.
    const MAX_RADIANCE: f32 = 65504.0;

    /// Calls `texel` for each texel, from the top left. Sides are at least 1, and negative or NaN values
    /// become 0.
    pub fn from_texels(width: u32, height: u32, mut texel: impl FnMut(UVec2) -> Vec3) -> Self {
        let size = UVec2::new(width, height).max(UVec2::ONE);
        let clean = |value: f32| if value == f32::INFINITY { Self::MAX_RADIANCE } else { value.max(0.0) };
        let texels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        Self { size, radiance: Arc::new(texels.map(|at| texel(at).map(clean)).collect()) }
    }

    /// Calls `radiance` with the direction of each texel.
    pub fn from_directions(width: u32, height: u32, mut radiance: impl FnMut(Vec3) -> Vec3) -> Self {
        Self::from_texels(width, height, |at| {
            let uv = (at.as_vec2() + 0.5) / UVec2::new(width, height).as_vec2();
            let ((z, x), (across, y)) =
                ((std::f32::consts::TAU * (uv.x - 0.5)).sin_cos(), (std::f32::consts::PI * uv.y).sin_cos());
            radiance(Vec3::new(x * across, y, z * across))
        })
    }

    /// The size, in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The texels, row by row.
    pub fn radiance(&self) -> &[Vec3] {
        &self.radiance
    }
}
