//! The settings of ray-traced reflections and global illumination.

use super::validation::{SettingError, require};

/// Ray-traced reflections and diffuse global illumination, in compute shaders.
#[doc(alias = "GI", alias = "global_illumination")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayTracing {
    /// Scales the number of diffuse rays. More take longer, and leave less noise and less blur.
    pub rays: f32,
}

impl Default for RayTracing {
    fn default() -> Self {
        Self { rays: 1.0 }
    }
}

impl RayTracing {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        require(
            "ray_tracing.rays",
            self.rays,
            self.rays > 0.0 && self.rays <= 16.0,
            "above 0, and at most 16",
        )
    }
}
