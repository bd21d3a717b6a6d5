//! The settings of post-processing: one field for each effect.

use super::{
    bloom::Bloom,
    depth_of_field::DepthOfField,
    validation::{SettingError, non_negative},
};

/// The post-processing of a camera's image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Post {
    /// Depth of field, off by default.
    pub depth_of_field: Option<DepthOfField>,
    /// Bloom, off by default.
    pub bloom: Option<Bloom>,
    /// Multiplies the radiance.
    pub exposure: f32,
    /// The tone mapping operator.
    pub tonemap: Tonemap,
    /// Morphological anti-aliasing, from this frame alone. It clamps the image to 1.
    pub antialias: bool,
    /// Dithers by half an 8-bit step with a fixed pattern, to hide banding. Off by default.
    pub dither: bool,
}

impl Post {
    /// No post-processing: linear radiance, with one sample at each pixel's centre.
    pub const PLAIN: Self = Self {
        depth_of_field: None,
        bloom: None,
        exposure: 1.0,
        tonemap: Tonemap::None,
        antialias: false,
        dither: false,
    };

    /// Checks the values that would spoil a frame. Renderers call it.
    pub fn validate(&self) -> Result<(), SettingError> {
        non_negative("post.exposure", self.exposure)?;
        self.depth_of_field.unwrap_or_default().validate()?;
        self.bloom.unwrap_or_default().validate()
    }
}

impl Default for Post {
    fn default() -> Self {
        Self { tonemap: Tonemap::Neutral, antialias: true, ..Self::PLAIN }
    }
}

/// A tone mapping operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tonemap {
    /// No tone mapping: the target clamps, unless its format is floating-point.
    None,
    /// Khronos PBR Neutral, which keeps base colours and rolls highlights off to white. It subtracts up to 0.04 for
    /// a dielectric's reflection, which darkens and saturates dark colours.
    Neutral,
    /// Neutral's highlights alone: colours up to 0.76 stay exactly as they are.
    Shoulder,
    /// AgX, as in Blender: a filmic curve over 16.5 stops, along which bright colours fade to white.
    #[doc(alias = "filmic")]
    AgX,
}
