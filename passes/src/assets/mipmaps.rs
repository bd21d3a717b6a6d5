//! Mipmap generation for images of any size.

use specula_framegraph::{Graph, Texture};

use crate::shader::BuiltIn;

static SHADER: BuiltIn = BuiltIn::new("mipmap");

pub(crate) fn generate(graph: &mut Graph<'_>, texture: &mut Texture) {
    for mip in 1..graph.desc(*texture).mips {
        graph
            .raster(format!("mipmap_{mip}"), &SHADER)
            .read("finer", texture.mip(mip - 1))
            .color(texture.mip_mut(mip))
            .fullscreen();
    }
}
