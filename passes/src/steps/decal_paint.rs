//! Paints and surfaces in; painted surfaces out. `specula::bins` says how a pixel finds its paints.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rayon::prelude::*;
use specula_ecs::Paint;
use specula_framegraph::{Bindings, Buffer, Graph, Offers, TextureDesc, Uniform};
use wgpu::TextureFormat;

use crate::{ViewFrame, Visible, shader::BuiltIn, view::HDR};

static DEPTHS: BuiltIn = BuiltIn::new("decal_depths");
static BIN: BuiltIn = BuiltIn::new("decal_bin");
static PAINT: BuiltIn = BuiltIn::new("decal_paint");

/// Tiles grow until their bits take no more than this.
const MOST_BYTES: u64 = 32 << 20;
/// About this many invocations share the binning, so that a few large boxes are no slower than many small ones.
const BINNERS: u32 = 1 << 15;

pub(crate) fn decal_paint<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let sweep = view.scene.frame.sweep::<Paint>();
    let mut topmost_first = sweep.instances(view.index).to_vec();
    if topmost_first.is_empty() {
        return;
    }
    topmost_first.par_sort_by_cached_key(|&number| Reverse(sweep.record(number).rank()));
    let paints = view.scene.list::<Paint>(graph, view.index, topmost_first.into());
    let bins = bin(graph, view, &paints);
    let keys = || paints.batches.iter().map(|batch| batch.key);
    let atlases = view.scene.assets.decals.bind(
        graph,
        keys().any(|key| key.image.get().is_some()),
        keys().any(|key| key.normal_image.get().is_some()),
    );
    let changes = [0, 1, 2, 3].map(|channel| keys().any(|key| key.changes[channel]));
    let ([color, roughness, metallic, emissive], shapes) = (changes, keys().any(|key| key.shapes));
    let outputs = [
        ("ALBEDO", "painted_albedo", color || metallic),
        ("NORMAL", "painted_normal", roughness || shapes),
        ("EMISSIVE", "painted_emissive", emissive || (color && !view.all_lit)),
        ("TAGS", "painted_tags", shapes),
    ];

    // No shader can store to the texture that it reads, nor to an sRGB one.
    let mut painted = view.surfaces.all().map(|bare| *bare);
    for (texture, (_, name, rewritten)) in painted.iter_mut().zip(outputs) {
        let bare = graph.desc(*texture);
        let format = if bare.format.is_srgb() { HDR } else { bare.format };
        let size = if rewritten { view.view.size } else { UVec2::ONE };
        *texture = graph.texture(name, TextureDesc::new(format, size).showing(bare.content));
    }
    let mut pass = graph.compute("decal_paint", &PAINT).with(&bins).with(&atlases).with(view);
    for (texture, (constant, name, rewritten)) in painted.iter_mut().zip(outputs) {
        pass = pass.constant(constant, rewritten).fill(name, texture);
    }
    pass.uniform("changes", &changes.map(f32::from)).dispatch(view.view.size.extend(1).into());
    for ((surface, painted), (.., rewritten)) in view.surfaces.all().into_iter().zip(painted).zip(outputs) {
        if rewritten {
            *surface = painted;
        }
    }
}

/// The shape of the bins.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BinGrid {
    pub tiles: UVec2,
    pub side: u32,
    pub count: u32,
    pub band_words: u32,
    pub tile_words: u32,
}

impl BinGrid {
    fn new(size: UVec2, count: u32, side: u32) -> Self {
        let (tiles, band_words) = (size.map(|pixels| pixels.div_ceil(side)), count.div_ceil(32));
        let grid = Self { tiles, side, count, band_words, tile_words: band_words.div_ceil(32) };
        if grid.band_bytes() + grid.tile_bytes() > MOST_BYTES {
            Self::new(size, count, 2 * side)
        } else {
            grid
        }
    }

    fn band_bytes(self) -> u64 {
        4 * u64::from(self.tiles.element_sum()) * u64::from(self.band_words)
    }

    fn tile_bytes(self) -> u64 {
        4 * u64::from(self.tiles.element_product()) * u64::from(self.tile_words)
    }
}

struct Bins {
    grid: Uniform,
    records: Buffer,
    instances: Buffer,
    boxes: Buffer,
    bands: Buffer,
    tiles: Buffer,
}

impl Bindings for Bins {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("bins", self.grid).read("paints", self.records).read("instances", self.instances);
        offers.read("boxes", self.boxes).read("bands", self.bands).read("tiles", self.tiles);
    }
}

fn bin<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>, paints: &Visible<'f, Paint>) -> Bins {
    let Visible { records, instances, count, .. } = *paints;
    let grid = BinGrid::new(view.view.size, count, 8);
    let (mut boxes, mut bands, mut tiles) = (
        graph.buffer("decal_boxes", 48 * u64::from(count)),
        graph.buffer("decal_bands", grid.band_bytes()),
        graph.buffer("decal_tiles", grid.tile_bytes()),
    );
    let mut depths = graph.texture("decal_depths", TextureDesc::new(TextureFormat::Rg32Float, grid.tiles));
    let grid = graph.uniform(&grid);
    graph
        .compute("decal_depths", &DEPTHS)
        .read("bins", grid)
        .with(view)
        .fill("depths", &mut depths)
        .each_texel();
    graph
        .compute("decal_bin", &BIN)
        .read("bins", grid)
        .read("paints", records)
        .read("instances", instances)
        .read("depths", depths)
        .with(view)
        .fill("boxes", &mut boxes)
        .write("bands", &mut bands)
        .write("tiles", &mut tiles)
        .dispatch([(BINNERS / count).clamp(1, 1024), count, 1]);
    Bins { grid, records, instances, boxes, bands, tiles }
}

#[test]
fn tiles_grow_so_that_no_count_overflows_the_bins() {
    for (size, count, side) in [([1920, 1080], 100_000, 8), ([7680, 4320], 1_000_000, 128)] {
        let grid = BinGrid::new(size.into(), count, 8);
        assert_eq!(grid.side, side);
        assert!((grid.tiles * grid.side).cmpge(size.into()).all() && 1024 * grid.tile_words >= count);
    }
}
