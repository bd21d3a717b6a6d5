//! The split-sum table, made once.

use specula_framegraph::{Graph, Texture, TextureDesc};

use crate::{shader::BuiltIn, view::HDR};

static SHADER: BuiltIn = BuiltIn::new("brdf_table");

/// As in `specula::response`.
const TABLE_SIDE: u32 = 32;

pub(crate) fn brdf_table(graph: &mut Graph<'_>) -> Texture {
    let mut table = graph.texture("brdf_table", TextureDesc::new(HDR, [TABLE_SIDE; 2]));
    graph.compute("brdf_table", &SHADER).fill("table", &mut table).each_texel();
    table
}
