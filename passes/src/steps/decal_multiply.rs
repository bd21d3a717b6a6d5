//! Decals and surfaces in; the marked colour out, and the marks for a trace to scale its finds by.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use specula_ecs::{Decal, DecalRecord};
use specula_framegraph::Graph;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use super::boxes;
use crate::{ViewFrame, demand::Demand, shader::BuiltIn, view::HDR};

static SHADER: BuiltIn = BuiltIn::new("decal_multiply");

const PRODUCT: BlendComponent = BlendComponent {
    src_factor: BlendFactor::Dst,
    dst_factor: BlendFactor::Zero,
    operation: BlendOperation::Add,
};

pub(crate) fn decal_multiply<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    // Each product is rounded, so the order shows; by content, it is not the order of spawning.
    let content = |decal: &DecalRecord| FixedState::default().hash_one(bytemuck::bytes_of(decal));
    let decals = view.scene.visible_in_order::<Decal, _>(graph, view.index, content);
    if decals.count == 0 {
        return;
    }
    view.marks =
        Demand::of(view).roughest.map(|_| graph.texture("marks", view.desc(HDR).cleared_to([1.0; 4])));
    let atlases = view.scene.assets.decals.bind(
        graph,
        decals.batches.iter().any(|batch| batch.key.get().is_some()),
        false,
    );
    let pass = graph
        .raster("decal_multiply", &SHADER)
        .with(&decals)
        .with(&atlases)
        .with(view)
        .color(&mut view.color);
    (view.marks.iter_mut().fold(pass, |pass, marks| pass.color(marks)))
        .blend(BlendState { color: PRODUCT, alpha: PRODUCT })
        .primitive(boxes::back_faces())
        .draw(boxes::VERTICES, decals.count);
}
