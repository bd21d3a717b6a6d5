//! The settings of motion blur.

use super::validation::{SettingError, require};

/// Motion blur, of the camera and of meshes. It needs a camera with an [id](crate::Camera::with_id).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionBlur {
    /// The fraction of the time between two frames for which the shutter is open. 0.5 is a 180 degree shutter.
    pub shutter: f32,
}

impl Default for MotionBlur {
    fn default() -> Self {
        Self { shutter: 0.5 }
    }
}

impl MotionBlur {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        require("post.motion_blur.shutter", self.shutter, (0.0..=1.0).contains(&self.shutter), "from 0 to 1")
    }
}
