//! The settings of screen-space ambient occlusion (SSAO).

use super::validation::{SettingError, non_negative};

/// Screen-space ambient occlusion: dims the light of the sky and probes where nearby geometry blocks it.
#[doc(alias = "SSAO")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientOcclusion {
    /// The search radius, in metres. Occlusion fades over its outer half.
    pub radius: f32,
    /// The exponent applied to the unoccluded fraction. 1 is physical.
    pub strength: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: 1.0, strength: 1.0 }
    }
}

impl AmbientOcclusion {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        non_negative("ambient_occlusion.radius", self.radius)?;
        non_negative("ambient_occlusion.strength", self.strength)
    }
}
