//! Three-dimensional look-up tables for colour grading.

use std::sync::Arc;

use glam::{UVec3, Vec3};

/// A 3D look-up table from colours to colours, for [`ColorGrading::lut`](crate::ColorGrading::lut).
#[doc(alias("LUT", "cube"))]
#[derive(Clone, Debug, PartialEq)]
pub struct ColorLut {
    /// The inputs that the first and the last entry stand for: by default 0 and 1. Inputs beyond them are clamped.
    pub domain: [Vec3; 2],
    side: u32,
    entries: Arc<[Vec3]>,
}

impl ColorLut {
    /// The most entries along a side.
    pub const MAX_SIDE: u32 = 129;

    /// Calls `entry` with each entry's red, green and blue index. `side` is clamped from 2 to [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn from_fn(side: u32, entry: impl FnMut(UVec3) -> Vec3) -> Self {
        let side = side.clamp(2, Self::MAX_SIDE);
        let indices = (0..side.pow(3)).map(|n| UVec3::new(n, n / side, n / side / side) % side);
        Self { domain: [Vec3::ZERO, Vec3::ONE], side, entries: indices.map(entry).collect() }
    }

    /// The number of entries along each side.
    pub fn side(&self) -> u32 {
        self.side
    }

    /// The entries, with the red index changing fastest.
    pub fn entries(&self) -> &[Vec3] {
        &self.entries
    }
}
