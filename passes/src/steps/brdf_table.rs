//! The split-sum table, made once.

use specula_framegraph::{Graph, Texture, TextureDesc};

use crate::shader::BuiltIn;

static SHADER: BuiltIn = BuiltIn::new("brdf_table");

pub(crate) fn brdf_table(graph: &mut Graph<'_>, desc: TextureDesc) -> Texture {
    let mut table = graph.texture("brdf_table", desc);
    graph.compute("brdf_table", &SHADER).fill("table", &mut table).each_texel();
    table
}
