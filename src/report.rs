//! What a frame did, and what it could not.

use crate::{BakeProgress, Renderer};
use specula_ecs::{DeniedMirror, DeniedShadow, Frame, Handle, Image, Mesh, Problem, SurfaceShader};
use specula_framegraph::Stats;
use specula_passes::{Oversized, ShaderError};

/// Nothing is dropped in silence: whatever is not drawn as the world asks is here.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameReport {
    /// The entities that are at fault, each once.
    pub problems: Vec<Problem>,
    /// The visible mirrors that the budget left to a cheaper technique.
    pub denied_mirrors: Vec<DeniedMirror>,
    /// The visible lamps that ask for shadows, and that the budget left without.
    pub denied_shadows: Vec<DeniedShadow>,
    /// How many lamps have coarser shadows than a larger atlas would give them.
    pub reduced_shadows: usize,
    /// The images that materials name and the store lacks. White stands in for them.
    pub missing_images: Vec<Handle<Image>>,
    /// The shaders that materials name and the store lacks. Those materials are drawn without.
    pub missing_shaders: Vec<Handle<SurfaceShader>>,
    /// The assets that are past the device's limits.
    pub oversized: Vec<Oversized>,
    /// What is wrong with materials' own shaders. The last that compiled stands in for each.
    pub shader_errors: Vec<ShaderError>,
    /// The longest side that decals' images were shrunk to, if they did not all fit their atlas.
    pub decal_image_limit: Option<u32>,
    /// How far the probes are baked.
    pub bake: BakeProgress,
    /// The views of all cameras: their own, their mirrors' and those of shadows.
    pub views: usize,
    /// The draws of meshes, over all views.
    pub draws: usize,
    /// The meshes that those draw.
    pub instances: usize,
    /// What the frame graph did.
    pub graph: Stats,
}

impl FrameReport {
    pub(crate) fn new(renderer: &Renderer, graph: Stats) -> Self {
        let (frames, assets) = (renderer.frames(), renderer.extracted_assets());
        let mut problems: Vec<_> = frames.iter().flat_map(Frame::problems).collect();
        problems.extend(&renderer.baker.problems);
        problems.sort_unstable();
        problems.dedup();
        let views = || {
            frames
                .iter()
                .flat_map(|frame| std::iter::repeat(frame.sweep::<Handle<Mesh>>()).zip(0..frame.views.len()))
        };
        Self {
            problems,
            denied_mirrors: frames.iter().flat_map(Frame::denied_mirrors).copied().collect(),
            denied_shadows: frames.iter().flat_map(|frame| frame.lamps.denied_shadows()).copied().collect(),
            reduced_shadows: frames.iter().map(|frame| frame.lamps.reduced_shadows()).sum(),
            missing_images: assets.missing_images().collect(),
            missing_shaders: assets.missing_shaders().collect(),
            oversized: assets.oversized().to_vec(),
            shader_errors: assets.shader_errors().collect(),
            decal_image_limit: assets.decal_image_limit(),
            bake: renderer.baker.progress(),
            views: views().count(),
            draws: views().map(|(meshes, view)| meshes.batches(view).len()).sum(),
            instances: views().map(|(meshes, view)| meshes.instances(view).len()).sum(),
            graph,
        }
    }
}
