//! A panorama or a cube map in, a tile of filtered light out.

use specula_framegraph::{Graph, Sampler, Texture};

use crate::{Atlas, environment::REPEATING, shader::BuiltIn, uniforms::Filtering};

static FROM_PANORAMA: BuiltIn = BuiltIn::new("cube_from_panorama");
static MIPMAP: BuiltIn = BuiltIn::new("cube_mipmap");
static PREFILTER: BuiltIn = BuiltIn::new("prefilter");

pub(crate) fn cube_from_panorama(
    graph: &mut Graph<'_>,
    panorama: &wgpu::Texture,
    gain: f32,
    cube: &mut Texture,
) {
    let panorama = graph.import_texture("panorama", panorama);
    graph
        .compute("cube_from_panorama", &FROM_PANORAMA)
        .read("panorama", panorama)
        .read("repeating", REPEATING)
        .uniform("gain", &gain)
        .fill("cube", cube)
        .each_texel();
}

/// Where filtered light goes.
pub(crate) struct Tile<'t> {
    pub atlas: Atlas,
    pub texture: &'t mut Texture,
    pub layer: u32,
    pub number: u32,
}

/// Fills the cube's mips, and from them each map of the tile.
pub(crate) fn prefilter(graph: &mut Graph<'_>, mut cube: Texture, samples: u32, tile: Tile<'_>) {
    for mip in 1..graph.desc(cube).mips {
        let pass = graph
            .compute("cube_mipmap", &MIPMAP)
            .read("finer", cube.mip(mip - 1))
            .read("linear", Sampler::LINEAR);
        pass.fill("coarser", cube.mip_mut(mip)).each_texel();
    }
    let corner = tile.atlas.tile_corner(tile.number);
    for map in tile.atlas.maps() {
        graph
            .compute("prefilter", &PREFILTER)
            .read("cube", cube)
            .read("faces", cube)
            .read("linear", Sampler::LINEAR)
            .uniform("filtering", &Filtering::new(map, corner, tile.atlas.resolution(), samples))
            .write("atlas", tile.texture.layer_mut(tile.layer))
            .dispatch([3 * map.side, 2 * map.side, 1]);
    }
}
