//! The HDR colour in, the user's target out.

use specula_ecs::Tonemap;
use specula_framegraph::Graph;
use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};

use crate::{ViewFrame, shader::BuiltIn, uniforms::Post};

static SHADER: BuiltIn = BuiltIn::new("composite");

pub(crate) fn composite<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (post, viewport) = (view.post, view.viewport);
    let tonemap = (post.tonemap == Tonemap::Neutral).into();
    // A display takes these formats as sRGB, but a material takes a linear image as it is.
    let encodes = matches!(graph.desc(view.target).format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)
        && !view.scene.screens.contains(&view.target);
    graph
        .raster("composite", &SHADER)
        .read("color", view.color)
        .uniform("post", &Post { corner: viewport.min.as_vec2(), exposure: post.exposure, tonemap })
        .constant("ANTIALIAS", post.antialias)
        .constant("ENCODE_SRGB", encodes)
        .color(&mut view.target)
        .viewport(viewport.min, viewport.size)
        .fullscreen();
}
