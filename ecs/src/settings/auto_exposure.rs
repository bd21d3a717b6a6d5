//! The settings of auto exposure.

use super::validation::{SettingError, finite, non_negative, require};

/// Auto exposure: meters each frame on the GPU, in place of [`Post::exposure`](crate::Post::exposure).
///
/// A camera with an [id](crate::Camera::with_id) adapts over time. Any other is exposed for each frame alone.
#[doc(alias("eye adaptation", "metering"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoExposure {
    /// In stops: 1 doubles the metered exposure.
    pub compensation: f32,
    /// The rate of adaptation: the difference in stops falls by `exp(-speed)` in each second of `Settings::time`.
    pub speed: f32,
    /// The least exposure.
    pub min: f32,
    /// The greatest exposure, which lets a dark place stay dark.
    pub max: f32,
}

impl Default for AutoExposure {
    fn default() -> Self {
        Self { compensation: 0.0, speed: 2.0, min: 1e-8, max: 1e4 }
    }
}

impl AutoExposure {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        let Self { compensation, speed, min, max } = *self;
        finite("post.auto_exposure.compensation", compensation)?;
        non_negative("post.auto_exposure.speed", speed)?;
        require("post.auto_exposure.min", min, min.is_normal() && min > 0.0, "finite and positive")?;
        require("post.auto_exposure.max", max, max.is_finite() && max >= min, "finite and at least `min`")
    }
}
