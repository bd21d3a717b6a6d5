//! Clustered (z-binned) light culling: a bit mask of punctual lights for each column, row and depth slice of the view.
//!
//! `specula::light_clusters` describes the masks.

use specula_ecs::{View, records::LightRecord};
use specula_framegraph::Graph;

use crate::{
    frame::{step::BuiltInStep, view::ViewFrame},
    layout::wgsl_struct,
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["light_grid"]);

static SHADER: BuiltIn = BuiltIn::new("light_clusters");

const SLICES: u32 = 128;
/// The number of bins: columns, rows and depth slices.
const BINS: u32 = 64 + 64 + SLICES;

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let lights = &view.scene.frame.lights;
    let visible = lights.visibility_mask(view.index);
    let records = lights.visible_in(view.index).map(|index| &lights.records()[index]);
    let Some(header) = ClusterGrid::around(view.view, records, visible.len() as u32) else { return };
    let masks = u64::from(BINS) * u64::from(header.summaries + header.words);
    let mut grid = graph.buffer("light_clusters", size_of::<ClusterGrid>() as u64 + 4 * masks);
    let visible = graph.upload("visible_lights", visible);
    graph
        .compute("light_clusters", &SHADER)
        .with(view)
        .uniform("header", &header)
        .read("visible_lights", visible)
        .write("grid", &mut grid)
        .dispatch([BINS, header.words.min(32), header.summaries]);
    view.bindings.bind("light_grid", grid);
}

wgsl_struct!(
    struct ClusterGrid {
        nearest: f32,
        thickness: f32,
        summaries: u32,
        words: u32,
    }
);

impl ClusterGrid {
    /// Spreads the slices over the depths that some lights reach.
    fn around<'l>(view: &View, lights: impl Iterator<Item = &'l LightRecord>, words: u32) -> Option<Self> {
        let depths = lights.map(|light| {
            let depth = -view.view_from_world.transform_point3(light.position).z;
            [depth - light.range, depth + light.range]
        });
        let to_slice_depth =
            |depth: f32| if view.perspective() { (1.0 + depth.max(0.0)).log2() } else { depth };
        let [nearest, farthest] = depths.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?.map(to_slice_depth);
        let thickness = (farthest - nearest).max(1e-3) / SLICES as f32;
        Some(Self { nearest, thickness, summaries: words.div_ceil(32), words })
    }
}
