//! Temporal anti-aliasing (TAA) with upscaling, and the switch from the render size to the output's.

use glam::UVec2;
use specula_framegraph::{Content, Graph, TextureDesc};
use wgpu::TextureFormat;

use crate::{
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera();

static TAA: BuiltIn = BuiltIn::new("taa");
static UPSCALE: BuiltIn = BuiltIn::new("upscale");
static UPSCALE_DEPTH: BuiltIn = BuiltIn::new("upscale_depth");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    if view.scene.frame.motion.age.is_none() || !view.post.antialias || view.post.samples.is_some() {
        return;
    }
    let output = TextureDesc::new(HDR, view.scene.frame.output_view().size);
    let mut colors = graph.history("taa_color", output);
    let mut surfaces = graph.history("taa_surfaces", output.with_format(TextureFormat::R32Uint));
    let mut pre_exposure =
        graph.history("taa_pre_exposure", TextureDesc::new(TextureFormat::R32Float, UVec2::ONE));
    // Later steps blend into the colour, so it is not the history itself.
    let mut resolved = graph.texture("resolved_color", output);
    graph
        .compute("taa", &TAA)
        .read("previous_color", colors.previous)
        .read("previous_surfaces", surfaces.previous)
        .read("previous_pre_exposure", pre_exposure.previous)
        .with(view)
        .fill("resolved", &mut resolved)
        .fill("next_color", &mut colors.current)
        .fill("next_surfaces", &mut surfaces.current)
        .fill("next_pre_exposure", &mut pre_exposure.current)
        .each_texel();
    view.color = resolved;
    let supersampled = view.accumulates();
    view.bindings.flag("SUPERSAMPLED", supersampled);
}

/// Upscales the depth snapshot, and the colour unless TAA has, and makes the view that of the output.
pub(crate) fn ensure_output_size<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let size = view.scene.frame.output_view().size;
    if graph.desc(view.color).size != size.to_array() {
        let mut color = graph.texture("upscaled_color", TextureDesc::new(HDR, size));
        graph.compute("upscale", &UPSCALE).with(view).fill("upscaled", &mut color).each_texel();
        view.color = color;
    }
    if view.view.size != size {
        let depth = TextureDesc::new(TextureFormat::R32Float, size).showing(Content::Depth);
        let mut depth = graph.texture("upscaled_depth", depth);
        graph.compute("upscale_depth", &UPSCALE_DEPTH).with(view).fill("upscaled", &mut depth).each_texel();
        view.depth_snapshot = depth;
    }
    view.switch_to_output(graph);
}
