//! Multiply decals: box volumes that multiply the lit colour, reflections included.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use specula_ecs::{Decal, records::DecalRecord};
use specula_framegraph::Graph;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use crate::{
    draw::boxes,
    formats::HDR,
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["decal_factor"]);

static SHADER: BuiltIn = BuiltIn::new("decal_multiply");

const PRODUCT: BlendComponent = BlendComponent {
    src_factor: BlendFactor::Dst,
    dst_factor: BlendFactor::Zero,
    operation: BlendOperation::Add,
};

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    // Each blend rounds, so the order shows. Sorting by content keeps the picture independent of spawn order.
    let content = |decal: &DecalRecord| FixedState::default().hash_one(bytemuck::bytes_of(decal));
    let decals = view.scene.visible_in_order::<Decal, _>(graph, view.index, content);
    if decals.count == 0 {
        return;
    }
    // Indirect specular light that is composed later needs the same product.
    let composed_later = view.requests.ssr || view.indirect_specular.is_some();
    let mut factor =
        composed_later.then(|| graph.texture("decal_factor", view.desc(HDR).cleared_to([1.0; 4])));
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
    (factor.iter_mut().fold(pass, |pass, factor| pass.color(factor)))
        .blend(BlendState { color: PRODUCT, alpha: PRODUCT })
        .primitive(boxes::back_faces())
        .draw(boxes::VERTICES, decals.count);
    view.bindings.bind("decal_factor", factor).flag("DECAL_FACTOR", factor.is_some());
}
