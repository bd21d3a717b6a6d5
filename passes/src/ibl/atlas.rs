//! The layout of an IBL atlas: a tile of prefiltered cube maps for each probe. `specula::cube_maps::Tiles` reads it,
//! and saved bakes depend on it.

use glam::{UVec2, Vec4};
use specula_framegraph::{Graph, Texture, TextureDesc};

use crate::{formats::HDR, layout::wgsl_struct};

/// The name under which the executor keeps the probes' atlas.
pub(crate) const PROBE_ATLAS: &str = "probe_atlas";

/// The layout of an IBL atlas, with a tile of prefiltered cube maps for each probe, or one for the sky.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atlas {
    resolution: u32,
    tiles: u32,
    layers: u32,
}

/// One prefiltered cube map of a tile: its faces, three across and two down.
#[derive(Clone, Copy)]
pub(crate) struct Map {
    pub corner: UVec2,
    pub side: u32,
    pub alpha: f32,
    pub diffuse: bool,
}

wgsl_struct!(
    pub(super) struct Tiles {
        maps: [Vec4; 12],
        size: UVec2,
        columns: u32,
        diffuse: u32,
    }
);

const FACES: UVec2 = UVec2::new(3, 2);
const RESOLUTIONS: std::ops::RangeInclusive<u32> = 32..=1024;
/// Keeps a layer within 128 MiB, down to the lowest resolution.
const MAX_TEXELS: u32 = 4096 * 4096;
/// The cubes of a batch fit the 256 layers of a texture, and 32 MiB.
const MAX_BATCH: u32 = 32;
const MAX_BATCH_TEXELS: u32 = MAX_BATCH * 128 * 128;

impl Atlas {
    /// Rounds `resolution` up to a power of two, and lowers it where there are many tiles.
    pub fn new(resolution: u32, tiles: u32, layers: u32) -> Self {
        let mut resolution = resolution.clamp(*RESOLUTIONS.start(), *RESOLUTIONS.end()).next_power_of_two();
        while resolution > *RESOLUTIONS.start() && 9 * resolution * resolution > MAX_TEXELS / tiles.max(1) {
            resolution /= 2;
        }
        Self { resolution, tiles, layers }
    }

    /// The side of a face of a tile's sharpest map.
    pub fn resolution(&self) -> u32 {
        self.resolution
    }

    /// The bytes of one layer.
    pub fn layer_bytes(&self) -> usize {
        self.size().element_product() as usize * 8
    }

    pub(crate) fn probe_texture(&self, graph: &mut Graph<'_>) -> Texture {
        graph.persistent(PROBE_ATLAS, TextureDesc::new(HDR, self.size()).layers(self.layers))
    }

    pub(super) fn tiles(self) -> Tiles {
        let mut tiles =
            Tiles { maps: [Vec4::ZERO; 12], size: self.tile_size(), columns: self.columns(), diffuse: 0 };
        for (index, map) in self.maps().enumerate() {
            tiles.maps[index] = Vec4::from((map.corner.as_vec2(), map.side as f32, map.alpha));
            tiles.diffuse = index as u32;
        }
        tiles
    }

    /// The number of probes that may be captured at once.
    pub fn max_batch(&self) -> u32 {
        (MAX_BATCH_TEXELS / self.resolution.pow(2)).clamp(1, MAX_BATCH)
    }

    /// An array of cube maps, to be prefiltered into tiles.
    pub(crate) fn cubes(&self, count: u32) -> TextureDesc {
        TextureDesc::new(HDR, [self.resolution; 2]).layers(6 * count).mips(u32::MAX)
    }

    pub(crate) fn size(&self) -> UVec2 {
        UVec2::new(self.columns(), self.tiles.div_ceil(self.columns())) * self.tile_size()
    }

    pub(crate) fn tile_size(&self) -> UVec2 {
        FACES * UVec2::new(self.resolution * 3 / 2, self.resolution)
    }

    pub(crate) fn columns(&self) -> u32 {
        (self.tiles as f32 * 4.0 / 9.0).sqrt().ceil().max(1.0) as u32
    }

    /// A tile's maps: the sharp one, and to its right the prefiltered ones in rows. A prefiltered map has about three
    /// texels across its lobe.
    pub(crate) fn maps(&self) -> impl Iterator<Item = Map> {
        let (full, last) = (self.resolution, self.resolution.ilog2());
        let (mut cursor, mut row_end) = (UVec2::ZERO, 0);
        let blurred = (1..=last).map(move |level| {
            let side = (full >> level).max((full / 8).min(16));
            if cursor.x + side > full / 2 {
                cursor = UVec2::new(0, row_end);
            }
            let corner = FACES * (cursor + UVec2::new(full, 0));
            (cursor.x, row_end) = (cursor.x + side, row_end.max(cursor.y + side));
            Map { corner, side, alpha: ((2 << level) as f32 / full as f32).min(1.0), diffuse: level == last }
        });
        std::iter::once(Map { corner: UVec2::ZERO, side: full, alpha: 0.0, diffuse: false }).chain(blurred)
    }
}
