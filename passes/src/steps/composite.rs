//! The composite: exposure, colour grading, tone mapping and morphological anti-aliasing, into the camera's target.

use specula_framegraph::{Graph, Sampler};
use wgpu::TextureFormat::{Bgra8Unorm, R8Unorm, Rgb10a2Unorm, Rgba8Unorm};

use crate::{
    draw::tone_mapping::ToneMapping,
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).per_camera();

static LUMA: BuiltIn = BuiltIn::new("luma");
static ANTIALIAS: BuiltIn = BuiltIn::new("antialias");
static COMPOSITE: BuiltIn = BuiltIn::new("composite");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (settings, viewport) = (view.post, view.viewport);
    let tone_mapping = ToneMapping::new(graph, view);
    let smoothed = settings.antialias.then(|| {
        let mut luma = graph.texture("luma", view.desc(R8Unorm));
        graph.raster("luma", &LUMA).with(&tone_mapping).with(view).color(&mut luma).fullscreen();
        let mut smoothed = graph.texture("antialiased", view.desc(HDR));
        graph
            .compute("antialias", &ANTIALIAS)
            .read("luma", luma)
            .read("nearest", Sampler::NEAREST)
            .with(&tone_mapping)
            .with(view)
            .fill("smoothed", &mut smoothed)
            .each_texel();
        smoothed
    });
    // These formats have no hardware sRGB encoding, so the shader encodes for the display. A render-to-texture image
    // stays linear, since materials sample it without decoding.
    let encode_srgb = matches!(graph.desc(view.target).format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)
        && !view.scene.camera_images.contains(&view.target);
    graph
        .raster("composite", &COMPOSITE)
        .read("color", smoothed.unwrap_or(view.color))
        .with(&tone_mapping)
        .with(view)
        .constant("TONE_MAPPED", settings.antialias)
        .constant("DITHER", settings.dither)
        .constant("ENCODE_SRGB", encode_srgb)
        .color(&mut view.target)
        .viewport(viewport.min, viewport.size)
        .fullscreen();
}
