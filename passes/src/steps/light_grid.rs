//! Lamps in; out, those that reach into each slab of the view. `specula::lamps` tells how.

use bytemuck::{Pod, Zeroable};
use specula_ecs::{LampRecord, View};
use specula_framegraph::Graph;

use crate::{ViewFrame, shader::BuiltIn};

static SHADER: BuiltIn = BuiltIn::new("light_grid");

const SLICES: u32 = 128;
/// Columns, rows and slices.
const SLABS: u32 = 64 + 64 + SLICES;

pub(crate) fn light_grid<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let lamps = &view.scene.frame.lamps;
    let seen = lamps.seen_by(view.index);
    let records = lamps.numbers_in(view.index).map(|number| &lamps.records()[number]);
    let Some(slabs) = Slabs::around(view.view, records, seen.len() as u32) else { return };
    let masks = u64::from(SLABS) * u64::from(slabs.summaries + slabs.words);
    let mut grid = graph.buffer("light_grid", size_of::<Slabs>() as u64 + 4 * masks);
    let seen = graph.upload("lamps_seen", seen);
    graph
        .compute("light_grid", &SHADER)
        .with(view)
        .uniform("slabs", &slabs)
        .read("seen", seen)
        .write("grid", &mut grid)
        .dispatch([SLABS, slabs.words.min(32), slabs.summaries]);
    view.light_grid = Some(grid);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slabs {
    pub nearest: f32,
    pub thickness: f32,
    pub summaries: u32,
    pub words: u32,
}

impl Slabs {
    /// Spreads the slices over the depths that some lamps reach.
    fn around<'l>(view: &View, lamps: impl Iterator<Item = &'l LampRecord>, words: u32) -> Option<Self> {
        let depths = lamps.map(|lamp| {
            let depth = -view.view_from_world.transform_point3(lamp.position).z;
            [depth - lamp.range, depth + lamp.range]
        });
        let warped = |depth: f32| if view.perspective() { (1.0 + depth.max(0.0)).log2() } else { depth };
        let [nearest, farthest] = depths.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?.map(warped);
        let thickness = (farthest - nearest).max(1e-3) / SLICES as f32;
        Some(Self { nearest, thickness, summaries: words.div_ceil(32), words })
    }
}
