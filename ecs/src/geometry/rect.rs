//! Rectangles of pixels.

use glam::UVec2;

/// A rectangle of pixels, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The top left pixel.
    pub min: UVec2,
    /// The width and the height.
    pub size: UVec2,
}

impl Rect {
    /// The number of pixels.
    pub fn area(&self) -> u64 {
        u64::from(self.size.x) * u64::from(self.size.y)
    }
}
