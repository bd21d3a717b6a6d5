//! The budget of planar mirrors.

use super::validation::{SettingError, require};

/// One camera's budget for planar mirrors. It is spent by priority, then by screen coverage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MirrorBudget {
    /// The maximum number of mirror views.
    pub views: u32,
    /// The maximum number of pixels in all mirror views, as a multiple of the camera's.
    pub frames: f32,
    /// The maximum recursion depth: 1 for no mirrors within mirrors.
    pub depth: u32,
}

impl Default for MirrorBudget {
    fn default() -> Self {
        Self { views: 64, frames: 4.0, depth: 2 }
    }
}

impl MirrorBudget {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        require("mirrors.frames", self.frames, self.frames >= 0.0, "at least 0")
    }
}
