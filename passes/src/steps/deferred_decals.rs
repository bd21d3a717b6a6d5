//! Deferred decals: each `Paint` is binned into screen tiles, and a compute pass blends them into the G-buffer.
//!
//! `specula::decal_bins` describes the bit masks through which a pixel finds its decals in order.

use std::cmp::Reverse;

use glam::UVec2;
use rayon::prelude::*;
use specula_ecs::{Paint, culling::VisibleSet};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, TextureDesc, Uniform};
use wgpu::TextureFormat;

use crate::{
    frame::{scene::Visible, step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).requesting(request);

static DEPTHS: BuiltIn = BuiltIn::new("decal_tile_depths");
static BIN: BuiltIn = BuiltIn::new("decal_bin");
static BLEND: BuiltIn = BuiltIn::new("deferred_decals");

/// Tiles grow until their bit masks take no more than this.
const MAX_MASK_BYTES: u64 = 32 << 20;
/// About this many invocations share the binning, so that a few large boxes are no slower than many small ones.
const BINNING_THREADS: u32 = 1 << 15;

/// A decal that sets roughness can make any surface smooth enough for SSR, or make any reflection glossy.
fn request(view: &mut ViewFrame<'_>) {
    let batches = view.scene.frame.visible::<Paint>().batches(view.index);
    for roughness in batches.iter().filter_map(|batch| batch.key.roughness()) {
        // At its soft edge, a decal blends with the roughness below.
        view.request_ssr(roughness..=1.0);
        view.requests.glossy_ssr = true;
        view.requests.glossy_mirrors |= roughness > 0.0;
    }
}

/// Sorts by an integer first, which needs no branches, and then sorts only the ties by content.
fn sorted_topmost_first(culled: &VisibleSet<Paint>, view: usize) -> Vec<u32> {
    let keyed = |&index: &u32| (Reverse(culled.record(index).sort_key()), index);
    let mut decals: Vec<_> = culled.instances(view).par_iter().with_min_len(4096).map(keyed).collect();
    decals.par_sort_unstable_by_key(|&(key, _)| key);
    for ties in decals.chunk_by_mut(|a, b| a.0 == b.0).filter(|ties| ties.len() > 1) {
        ties.par_sort_unstable_by_key(|&(_, index)| (Reverse(culled.record(index).rank()), index));
    }
    decals.into_iter().map(|(_, index)| index).collect()
}

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let culled = view.scene.frame.visible::<Paint>();
    if culled.instances(view.index).is_empty() {
        return;
    }
    let topmost_first = sorted_topmost_first(culled, view.index);
    let decals = view.scene.list::<Paint>(graph, view.index, topmost_first.into());
    let bins = bin(graph, view, &decals);
    let keys = || decals.batches.iter().map(|batch| batch.key);
    let atlases = view.scene.assets.decals.bind(
        graph,
        keys().any(|key| key.image.get().is_some()),
        keys().any(|key| key.normal_image.get().is_some()),
    );
    let changes = [0, 1, 2, 3].map(|channel| keys().any(|key| key.writes[channel]));
    let ([color, roughness, metallic, emissive], normals) = (changes, keys().any(|key| key.writes_normal));
    // An unlit surface keeps its colour in the emissive texture.
    let may_be_unlit = !graph.is_blank(view.surfaces.emissive);
    let outputs = [
        ("WRITES_ALBEDO", "new_albedo", color || metallic),
        ("WRITES_NORMAL", "new_normal", roughness || normals),
        // The tags hold the geometric normal, once the shading normal differs from it.
        ("WRITES_TAGS", "new_tags", normals),
        ("WRITES_EMISSIVE", "new_emissive", emissive || (color && may_be_unlit)),
    ];

    // A shader cannot store to a texture that it reads, so each changed attachment gets a new one.
    let mut blended = view.surfaces.attachments().map(|texture| *texture);
    for (texture, (_, name, changed)) in blended.iter_mut().zip(outputs) {
        let size = if changed { view.view.size } else { UVec2::ONE };
        *texture = graph.texture(name, TextureDesc { size: size.into(), ..graph.desc(*texture) });
    }
    let mut pass = graph.compute("deferred_decals", &BLEND).with(&bins).with(&atlases).with(view);
    for (texture, (constant, name, changed)) in blended.iter_mut().zip(outputs) {
        pass = pass.constant(constant, changed).fill(name, texture);
    }
    pass.uniform("changes", &changes.map(f32::from)).dispatch(view.view.size.extend(1).into());
    for ((attachment, blended), (.., changed)) in
        view.surfaces.attachments().into_iter().zip(blended).zip(outputs)
    {
        if changed {
            *attachment = blended;
        }
    }
}

wgsl_struct!(
    /// The screen's tiles, and the lengths of the bit masks of a tile and of a band: a whole column or row of tiles.
    struct BinGrid {
        tiles: UVec2,
        tile_size: u32,
        decal_count: u32,
        band_words: u32,
        tile_words: u32,
    }
);

impl BinGrid {
    fn new(size: UVec2, decal_count: u32, tile_size: u32) -> Self {
        let (tiles, band_words) = (size.map(|pixels| pixels.div_ceil(tile_size)), decal_count.div_ceil(32));
        let grid = Self { tiles, tile_size, decal_count, band_words, tile_words: band_words.div_ceil(32) };
        if grid.band_bytes() + grid.tile_bytes() > MAX_MASK_BYTES {
            Self::new(size, decal_count, 2 * tile_size)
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
    boxes: Buffer,
    bands: Buffer,
    tiles: Buffer,
}

impl Bindings for Bins {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("bins", self.grid).read("decals", self.records);
        offers.read("boxes", self.boxes).read("bands", self.bands).read("tiles", self.tiles);
    }
}

fn bin<'f>(graph: &mut Graph<'f>, view: &ViewFrame<'f>, decals: &Visible<'f, Paint>) -> Bins {
    let Visible { records, instances, count, .. } = *decals;
    let grid = BinGrid::new(view.view.size, count, 8);
    let (mut boxes, mut bands, mut tiles) = (
        graph.buffer("decal_boxes", 64 * u64::from(count)),
        graph.buffer("decal_bands", grid.band_bytes()),
        graph.buffer("decal_tiles", grid.tile_bytes()),
    );
    let mut depths =
        graph.texture("decal_tile_depths", TextureDesc::new(TextureFormat::Rg32Float, grid.tiles));
    let grid = graph.uniform(&grid);
    graph
        .compute("decal_tile_depths", &DEPTHS)
        .read("bins", grid)
        .with(view)
        .fill("depths", &mut depths)
        .each_texel();
    graph
        .compute("decal_bin", &BIN)
        .read("bins", grid)
        .read("decals", records)
        .read("instances", instances)
        .read("depths", depths)
        .with(view)
        .fill("boxes", &mut boxes)
        .write("bands", &mut bands)
        .write("tiles", &mut tiles)
        .dispatch([(BINNING_THREADS / count).clamp(1, 1024), count, 1]);
    Bins { grid, records, boxes, bands, tiles }
}

#[test]
fn tiles_grow_so_that_no_count_overflows_the_bins() {
    for (size, count, tile_size) in [([1920, 1080], 100_000, 8), ([7680, 4320], 1_000_000, 128)] {
        let grid = BinGrid::new(size.into(), count, 8);
        assert_eq!(grid.tile_size, tile_size);
        assert!((grid.tiles * grid.tile_size).cmpge(size.into()).all() && 1024 * grid.tile_words >= count);
    }
}
