//! The numbers of rays for global illumination. A frame with history takes few, and one without takes enough to converge.

use specula_framegraph::{Graph, Texture, TextureDesc};

use crate::frame::view::ViewFrame;

/// The rays of a camera's view. Its mirrors' views take as many for each texel.
#[derive(Clone, Copy)]
pub(crate) struct RayBudget {
    /// The side of the block of pixels that shares a diffuse estimate.
    pub stride: u32,
    /// The diffuse rays of each block, in this frame or in this sample of a still.
    pub rays: u32,
    /// The most frames that the history of diffuse light averages, or 0 with no history.
    pub max_age: u32,
    /// The paths in one update of the radiance cache.
    pub cache_paths: u32,
    keeps_history: bool,
    settled_frames: u32,
}

/// The diffuse rays of a frame with history, of a camera's first frame, and of a still.
const RAYS: [f32; 3] = [5e5, 2e6, 3e6];
/// The most for one block, which keeps small images quick, and bounds the work of one invocation.
const MAX_RAYS: [f32; 3] = [2.0, 16.0, 64.0];
const MAX_RAYS_PER_PASS: f32 = 32.0;
/// The updates that fill an empty radiance cache.
const FIRST_UPDATES: usize = 16;
/// Histories stay short for this long after any change, so that the light follows it. Then they grow, and the noise fades.
const RESPONSE_FRAMES: u32 = 24;

impl RayBudget {
    /// `None` without ray tracing.
    pub fn of(view: &ViewFrame<'_>) -> Option<Self> {
        let (settings, scene) = view.scene.settings.ray_tracing.zip(view.scene.assets.rays())?;
        let size = view.scene.frame.views[0].size;
        let stride = (size.as_vec2().element_product() / RAYS[0]).sqrt().round().max(1.0) as u32;
        let blocks = size.map(|side| side.div_ceil(stride)).as_vec2().element_product();
        let samples = view.post.samples.unwrap_or(1).max(1) as f32;
        let kind = match view.scene.frame.motion.age.filter(|_| samples == 1.0) {
            Some(1..) => 0,
            Some(0) => 1,
            None => 2,
        };
        let settled_frames = scene.frames_at_rest.saturating_sub(RESPONSE_FRAMES);
        let rays = (RAYS[kind] / blocks).min(MAX_RAYS[kind]) * settings.rays / samples;
        Some(Self {
            stride,
            rays: rays.round().clamp(1.0, MAX_RAYS_PER_PASS) as u32,
            max_age: if kind == 0 { (7 + settled_frames / 2).min(128) } else { 0 },
            cache_paths: ((blocks / 4.0).clamp(4096.0, 24576.0) * settings.rays / 64.0).ceil() as u32 * 64,
            keeps_history: kind < 2,
            settled_frames,
        })
    }

    /// The last frame's version of a texture, if that counts, and the one to write now.
    pub fn history(
        self,
        graph: &mut Graph<'_>,
        name: &'static str,
        desc: TextureDesc,
    ) -> (Option<Texture>, Texture) {
        if !self.keeps_history {
            return (None, graph.texture(name, desc));
        }
        let history = graph.history(name, desc);
        ((self.max_age > 0).then_some(history.previous), history.current)
    }

    /// For each update of the radiance cache in this frame, the factor on the weight of its earlier samples.
    pub fn cache_retentions(self) -> impl ExactSizeIterator<Item = f32> {
        let updates = if self.max_age > 0 { 1 } else { FIRST_UPDATES };
        (0..updates).map(move |update| match self.max_age {
            // The first updates lack the later bounces, and are soon forgotten.
            0 => update as f32 / updates as f32,
            _ => 1.0 - 1.0 / (3.0 + self.settled_frames as f32 / 2.0),
        })
    }
}
