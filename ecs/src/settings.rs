//! How a frame is drawn, apart from what is in the world.

use crate::MirrorBudget;

/// Any of these may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// What mirrors may cost.
    pub mirrors: MirrorBudget,
    /// Screen-space reflections by material.
    pub screen_space: ScreenSpace,
    /// Whether probes and the sky show in reflections. They light diffuse surfaces regardless.
    pub environment_reflections: bool,
    /// The side of each of the sun's shadow maps.
    pub shadow_texels: u32,
    /// From radiance to the target.
    pub post: Post,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mirrors: MirrorBudget::default(),
            screen_space: ScreenSpace::default(),
            environment_reflections: true,
            shadow_texels: 2048,
            post: Post::default(),
        }
    }
}

/// How lit surfaces reflect what the screen shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenSpace {
    /// The trace fades out over the last quarter below this roughness. 0 turns it off.
    pub max_roughness: f32,
    /// How far a ray goes, in metres.
    pub reach: f32,
    /// How deep behind its visible side a thing is taken to be solid, in metres.
    pub thickness: f32,
    /// Scales the effort of a ray, up to 256.
    pub steps: u32,
    /// Scales the width of a rough reflection, in reflective boxes too. 1 is the material's own.
    pub blur: f32,
}

impl Default for ScreenSpace {
    fn default() -> Self {
        Self { max_roughness: 0.6, reach: 8.0, thickness: 0.25, steps: 24, blur: 1.0 }
    }
}

/// The last steps of a camera's picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Post {
    /// Multiplies the radiance.
    pub exposure: f32,
    /// Brings it into the display's range.
    pub tonemap: Tonemap,
    /// Smooths jagged edges, from this frame alone. It clamps the picture to 1.
    pub antialias: bool,
}

impl Post {
    /// The radiance as it is, with one sample at each pixel's centre.
    pub const PLAIN: Self = Self { exposure: 1.0, tonemap: Tonemap::None, antialias: false };
}

impl Default for Post {
    fn default() -> Self {
        Self { exposure: 1.0, tonemap: Tonemap::Neutral, antialias: true }
    }
}

/// A curve from radiance to the display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tonemap {
    /// None: the target clamps, unless it holds floats.
    None,
    /// Khronos PBR Neutral, which keeps base colours and rolls highlights off to white.
    Neutral,
}
