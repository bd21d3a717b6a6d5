//! The settings of post-processing: one field for each effect.

use glam::UVec2;

use super::{
    auto_exposure::AutoExposure,
    bloom::Bloom,
    color_grading::ColorGrading,
    depth_of_field::DepthOfField,
    motion_blur::MotionBlur,
    validation::{SettingError, non_negative, require},
};

/// The post-processing of a camera's image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Post {
    /// Depth of field, off by default.
    pub depth_of_field: Option<DepthOfField>,
    /// Motion blur, off by default.
    pub motion_blur: Option<MotionBlur>,
    /// Bloom, off by default.
    pub bloom: Option<Bloom>,
    /// Multiplies the radiance.
    pub exposure: f32,
    /// Auto exposure, off by default. It takes the place of `exposure`.
    pub auto_exposure: Option<AutoExposure>,
    /// Colour grading, off by default.
    pub color_grading: Option<ColorGrading>,
    /// The tone mapping operator.
    pub tonemap: Tonemap,
    /// Anti-aliasing: TAA for a camera with an [id](crate::Camera::with_id), and otherwise morphological, from
    /// this frame alone. It clamps the image to 1.
    #[doc(alias = "TAA")]
    pub antialias: bool,
    /// Draws a still: the mean of this many jittered samples of one moment, at the full size and with no TAA.
    /// `None`, the default, draws in real time.
    #[doc(alias = "supersampling")]
    pub samples: Option<u32>,
    /// The side of the rendered image as a fraction of the output's, from 0.5 to 1. TAA reconstructs the full size.
    #[doc(alias("upscaling", "dynamic resolution"))]
    pub render_scale: f32,
    /// Dithers by half an 8-bit step with a fixed pattern, to hide banding. Off by default.
    pub dither: bool,
}

impl Post {
    /// No post-processing: linear radiance, with one sample at each pixel's centre.
    pub const PLAIN: Self = Self {
        depth_of_field: None,
        motion_blur: None,
        bloom: None,
        exposure: 1.0,
        auto_exposure: None,
        color_grading: None,
        tonemap: Tonemap::None,
        antialias: false,
        samples: None,
        render_scale: 1.0,
        dither: false,
    };

    /// The most [`samples`](Self::samples).
    pub const MAX_SAMPLES: u32 = 256;

    /// The size at which an output is rendered.
    pub fn render_size(&self, output: UVec2) -> UVec2 {
        let scale = if self.samples.is_some() { 1.0 } else { self.render_scale };
        (output.as_vec2() * scale).round().as_uvec2()
    }

    /// Checks the values that would spoil a frame. Renderers call it.
    pub fn validate(&self) -> Result<(), SettingError> {
        non_negative("post.exposure", self.exposure)?;
        let (samples, scale) = (self.samples.unwrap_or(1), self.render_scale);
        require("post.samples", samples as f32, (1..=Self::MAX_SAMPLES).contains(&samples), "from 1 to 256")?;
        require("post.render_scale", scale, (0.5..=1.0).contains(&scale), "from 0.5 to 1")?;
        self.motion_blur.unwrap_or_default().validate()?;
        self.auto_exposure.unwrap_or_default().validate()?;
        self.color_grading.unwrap_or_default().validate()?;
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
