//! The HDR colour in, the user's target out.

use specula_ecs::Tonemap;
use specula_framegraph::{Graph, Sampler};
use wgpu::TextureFormat::{Bgra8Unorm, R8Unorm, Rgb10a2Unorm, Rgba8Unorm};

use crate::{ViewFrame, shader::BuiltIn, uniforms::Post};

static LUMA: BuiltIn = BuiltIn::new("luma");
static COMPOSITE: BuiltIn = BuiltIn::new("composite");

pub(crate) fn composite<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (settings, viewport) = (view.post, view.viewport);
    let tonemap = (settings.tonemap == Tonemap::Neutral).into();
    let post = graph.uniform(&Post { corner: viewport.min.as_vec2(), exposure: settings.exposure, tonemap });
    let luma = settings.antialias.then(|| {
        let mut luma = graph.texture("luma", view.desc(R8Unorm));
        graph.raster("luma", &LUMA).read("post", post).with(view).color(&mut luma).fullscreen();
        luma
    });
    // A display takes these formats as sRGB, but a material takes a linear image as it is.
    let encodes = matches!(graph.desc(view.target).format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)
        && !view.scene.screens.contains(&view.target);
    graph
        .raster("composite", &COMPOSITE)
        .read("color", view.color)
        .read("post", post)
        .read("luma", luma)
        .read("nearest", Sampler::NEAREST)
        .constant("ANTIALIAS", settings.antialias)
        .constant("DITHER", settings.dither)
        .constant("ENCODE_SRGB", encodes)
        .color(&mut view.target)
        .viewport(viewport.min, viewport.size)
        .fullscreen();
}
