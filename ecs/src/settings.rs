//! How a frame is drawn, apart from what is in the world.

use std::num::NonZeroU32;

use crate::{AmbientOcclusion, Bake, Bloom, Camera, DepthOfField, Handle, MirrorBudget, ShadowBudget};

/// Any of these may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// In seconds. It moves wind, waves and films.
    pub time: f32,
    /// The most texels along a side of the atlas of decals' images. Images that do not all fit are shrunk.
    pub decal_atlas: u32,
    /// What mirrors may cost.
    pub mirrors: MirrorBudget,
    /// Screen-space reflections by material.
    pub screen_space: ScreenSpace,
    /// In every view. It is off by default.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// How the sky's image is filtered.
    pub sky: Prefilter,
    /// How probes are baked.
    pub probes: ProbeSettings,
    /// Whether probes and the sky show in reflections. They light diffuse surfaces regardless.
    pub environment_reflections: bool,
    /// The side of each of the sun's shadow maps.
    pub shadow_texels: u32,
    /// How far behind their casters the sun's shadows have faded away, in metres; 0 for never. It takes a second, peeled layer of maps.
    pub shadow_fade: f32,
    /// What the shadows of point and spot lights may cost.
    pub lamp_shadows: ShadowBudget,
    /// From radiance to the target.
    pub post: Post,
    /// To look at culling from outside: each camera's own view draws only what this one would.
    pub cull_from: Option<Camera>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            time: 0.0,
            decal_atlas: 8192,
            mirrors: MirrorBudget::default(),
            screen_space: ScreenSpace::default(),
            ambient_occlusion: None,
            sky: Prefilter { resolution: 256, samples: 32 },
            probes: ProbeSettings::default(),
            environment_reflections: true,
            shadow_texels: 2048,
            shadow_fade: 0.0,
            lamp_shadows: ShadowBudget::default(),
            post: Post::default(),
            cull_from: None,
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

/// How light from all around is filtered for each roughness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefilter {
    /// The side of each face of the cube that holds the light: a power of two from 32 to 1024.
    pub resolution: u32,
    /// Scales the samples of each texel. From 4 to 256.
    pub samples: u32,
}

/// How a world's probes are baked. A change starts a new bake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeSettings {
    /// For each probe.
    pub filter: Prefilter,
    /// The sweeps over all probes. Each is lit by the one before.
    pub bounces: u32,
    /// Paces the bake. With `None` it is whole in the first frame.
    pub faces_per_frame: Option<NonZeroU32>,
    /// In a paced bake, blends each sweep into the next.
    pub crossfade: bool,
    /// A paced bake goes on for ever, and so follows the world.
    pub repeat: bool,
    /// Takes the place of baking.
    pub bake: Option<Handle<Bake>>,
}

impl ProbeSettings {
    /// Whether `crossfade` applies.
    pub fn crossfades(&self) -> bool {
        self.crossfade && self.is_paced()
    }

    /// Whether `repeat` applies.
    pub fn repeats(&self) -> bool {
        self.repeat && self.is_paced()
    }

    fn is_paced(&self) -> bool {
        self.faces_per_frame.is_some() && self.bake.is_none()
    }
}

impl Default for ProbeSettings {
    fn default() -> Self {
        let filter = Prefilter { resolution: 128, samples: 8 };
        Self { filter, bounces: 2, faces_per_frame: None, crossfade: false, repeat: false, bake: None }
    }
}

/// The last steps of a camera's picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Post {
    /// Off by default.
    pub depth_of_field: Option<DepthOfField>,
    /// Off by default.
    pub bloom: Option<Bloom>,
    /// Multiplies the radiance.
    pub exposure: f32,
    /// Brings it into the display's range.
    pub tonemap: Tonemap,
    /// Smooths jagged edges, from this frame alone. It clamps the picture to 1.
    pub antialias: bool,
    /// Hides the bands of an 8-bit picture's dark gradients, with a fixed grain of half a step. Off by default.
    pub dither: bool,
}

impl Post {
    /// The radiance as it is, with one sample at each pixel's centre.
    pub const PLAIN: Self = Self {
        depth_of_field: None,
        bloom: None,
        exposure: 1.0,
        tonemap: Tonemap::None,
        antialias: false,
        dither: false,
    };
}

impl Default for Post {
    fn default() -> Self {
        Self { tonemap: Tonemap::Neutral, antialias: true, ..Self::PLAIN }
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
