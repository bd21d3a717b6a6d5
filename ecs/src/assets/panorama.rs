//! The light from every direction.

use glam::{UVec2, Vec3};

/// An equirectangular picture of linear radiance: +Y along the top, +X in the middle, +Z to its right.
#[derive(Clone, Debug, PartialEq)]
pub struct Panorama {
    size: UVec2,
    radiance: Vec<Vec3>,
}

impl Panorama {
    /// What an infinite texel counts as: the largest half float, from which it is likely to have overflowed.
    const BRIGHTEST: f32 = 65504.0;

    /// Asks for each texel, from the top left. Sides are at least 1, and what is negative or NaN becomes 0.
    pub fn from_texels(width: u32, height: u32, mut texel: impl FnMut(UVec2) -> Vec3) -> Self {
        let size = UVec2::new(width, height).max(UVec2::ONE);
        let clean = |value: f32| if value == f32::INFINITY { Self::BRIGHTEST } else { value.max(0.0) };
        let texels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        Self { size, radiance: texels.map(|at| texel(at).map(clean)).collect() }
    }

    /// Asks for the radiance from each texel's direction.
    pub fn from_directions(width: u32, height: u32, mut radiance: impl FnMut(Vec3) -> Vec3) -> Self {
        Self::from_texels(width, height, |at| {
            let uv = (at.as_vec2() + 0.5) / UVec2::new(width, height).as_vec2();
            let ((z, x), (across, y)) =
                ((std::f32::consts::TAU * (uv.x - 0.5)).sin_cos(), (std::f32::consts::PI * uv.y).sin_cos());
            radiance(Vec3::new(x * across, y, z * across))
        })
    }

    /// In texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Row by row.
    pub fn radiance(&self) -> &[Vec3] {
        &self.radiance
    }
}
