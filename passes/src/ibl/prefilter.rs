//! GGX prefiltering of a cube map into one tile of an IBL atlas.

use glam::UVec2;
use specula_framegraph::{Graph, Sampler, Texture};

use super::atlas::{Atlas, Map};
use crate::{layout::wgsl_struct, shader::BuiltIn};

/// The sampler for panoramas, which wrap horizontally.
pub(super) const REPEATING: Sampler = Sampler { wrap: wgpu::AddressMode::Repeat, ..Sampler::LINEAR };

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

/// The atlas tile that prefiltering writes.
pub(crate) struct Tile<'t> {
    pub atlas: Atlas,
    pub texture: &'t mut Texture,
    pub layer: u32,
    pub index: u32,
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
    let corner = tile.atlas.tile_corner(tile.index);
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

wgsl_struct!(
    struct Filtering {
        corner: UVec2,
        side: u32,
        alpha: f32,
        diffuse: u32,
        samples: u32,
        mip: u32,
        padding: u32,
    }
);

impl Filtering {
    /// A wider lobe gets more samples, since its map has fewer texels. If a mip of the cube with about that many
    /// texels resolves the lobe, all its texels are summed instead.
    fn new(map: Map, tile_corner: UVec2, cube_side: u32, samples: u32) -> Self {
        let samples = samples.clamp(4, 256) * (256.0 * map.alpha).clamp(2.0, 32.0) as u32;
        let summed_side = (1 << (samples / 3).isqrt().ilog2()).min(cube_side);
        Self {
            corner: tile_corner + map.corner,
            side: map.side,
            alpha: map.alpha,
            diffuse: map.diffuse.into(),
            samples: if map.alpha * summed_side as f32 >= 2.0 { 0 } else { samples },
            mip: (cube_side / summed_side).ilog2(),
            padding: 0,
        }
    }
}
