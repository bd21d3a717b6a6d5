//! Clearcoat, sheen and specular. Few materials have them, so those meshes are drawn again into a texture of their own.

use specula_ecs::{Handle, Material, Mesh};
use specula_framegraph::Graph;
use wgpu::{CompareFunction, TextureFormat};

use crate::{
    assets::factors::has_opaque_parts,
    draw::meshes::{Variant, draw_meshes},
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::MATERIAL_LAYERS,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["surface_finish"]);

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let has_layers = |material: &Material| material.has_layers() && has_opaque_parts(material);
    let batches = view.scene.frame.visible::<Handle<Mesh>>().batches(view.index);
    if !batches.iter().any(|batch| has_layers(&view.scene.assets.material(batch.key).material)) {
        return;
    }
    let (meshes, flipped) = (view.visible(graph), view.view.flipped());
    let mut layers = graph.texture("material_layers", view.desc(TextureFormat::Rgba32Uint));
    let pass = graph.raster("material_layers", &MATERIAL_LAYERS).color(&mut layers);
    draw_meshes(
        pass.depth_test(view.depth, CompareFunction::Equal),
        &view.scene,
        &meshes,
        move |batch, material| has_layers(material).then(|| Variant::of(batch, material, flipped)),
    );
    view.bindings.bind("surface_finish", layers).flag("FINISHED", true);
}
