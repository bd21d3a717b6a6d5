//! The settings of bloom.

use super::validation::{SettingError, non_negative};

/// Energy-conserving bloom: scatters a fraction of all light into a glow, with no threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// The fraction that is scattered, from 0 to 1.
    pub strength: f32,
    /// The approximate radius of the widest glow, as a fraction of the image height, up to 1.
    pub radius: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { strength: 0.1, radius: 0.1 }
    }
}

impl Bloom {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        non_negative("post.bloom.strength", self.strength)?;
        non_negative("post.bloom.radius", self.radius)
    }
}
