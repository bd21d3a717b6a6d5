//! The settings of depth of field.

use super::validation::{SettingError, finite, non_negative};

/// Depth of field. Distances are in metres along the camera's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOfField {
    /// The focus distance.
    pub focus: f32,
    /// The depth to either side of the focus that is sharp. The blur is full at twice this.
    pub range: f32,
    /// The radius of the full blur, as a fraction of the image height, up to 0.1.
    pub strength: f32,
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { focus: 5.0, range: 2.0, strength: 0.01 }
    }
}

impl DepthOfField {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        finite("post.depth_of_field.focus", self.focus)?;
        non_negative("post.depth_of_field.range", self.range)?;
        non_negative("post.depth_of_field.strength", self.strength)
    }
}
