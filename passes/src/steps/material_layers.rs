//! Clearcoat, sheen and specular. Few materials have them, so those meshes are drawn again into a texture of their own.

use specula_framegraph::Graph;
use wgpu::{CompareFunction, TextureFormat};

use crate::{
    frame::{step::BuiltInStep, view::ViewFrame},
    meshes::{list::DrawList, variant::Variant},
    shader::MATERIAL_LAYERS,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["surface_finish"]);

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let list = DrawList::of_view(view.scene.frame, view.scene.assets, view.index, |batch, material| {
        (material.material_layers && material.opaque_parts)
            .then(|| Variant::of(batch, material, view.view.flipped()))
    });
    if list.is_empty() {
        return;
    }
    let calls = list.upload(graph, &view.scene);
    let mut layers = graph.texture("material_layers", view.desc(TextureFormat::Rgba32Uint));
    let pass = graph.raster("material_layers", &MATERIAL_LAYERS).color(&mut layers);
    calls.draw(pass.depth_test(view.depth, CompareFunction::Equal), &view.scene);
    view.bindings.bind("surface_finish", layers).flag("MATERIAL_LAYERS", true);
}
