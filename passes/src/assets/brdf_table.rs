//! The lookup table of the split-sum BRDF approximation, made once.

use specula_framegraph::{Graph, Texture, TextureDesc};

use crate::{formats::HDR, shader::BuiltIn};

static SHADER: BuiltIn = BuiltIn::new("brdf_table");

/// `BRDF_TABLE_SIDE` in `specula::response`.
const TABLE_SIDE: u32 = 32;

pub(super) fn integrate(graph: &mut Graph<'_>) -> Texture {
    let mut table = graph.texture("brdf_table", TextureDesc::new(HDR, [TABLE_SIDE; 2]));
    graph.compute("brdf_table", &SHADER).fill("table", &mut table).each_texel();
    table
}
