//! The settings of screen-space reflections (SSR).

use super::validation::{SettingError, non_negative};

/// Screen-space reflections (SSR) on lit surfaces.
#[doc(alias = "SSR")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenSpace {
    /// The roughness at which SSR ends, after fading over the last quarter. 0 turns SSR off.
    pub max_roughness: f32,
    /// The maximum ray length, in metres.
    pub reach: f32,
    /// The assumed thickness of the depth buffer's surfaces, in metres.
    pub thickness: f32,
    /// Scales the number of ray-march steps, up to 256.
    pub steps: u32,
    /// Scales the blur of rough reflections, in [`Reflective`](crate::Reflective) volumes too. 1 matches the
    /// material.
    pub blur: f32,
}

impl Default for ScreenSpace {
    fn default() -> Self {
        Self { max_roughness: 0.6, reach: 8.0, thickness: 0.25, steps: 24, blur: 1.0 }
    }
}

impl ScreenSpace {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        non_negative("screen_space.max_roughness", self.max_roughness)?;
        non_negative("screen_space.reach", self.reach)?;
        non_negative("screen_space.thickness", self.thickness)?;
        non_negative("screen_space.blur", self.blur)
    }
}
