//! Meshes in; surfaces and depth out.

use specula_ecs::Batch;
use specula_framegraph::Graph;

use super::meshes::{Variant, draw_meshes, has_solid_parts};
use crate::{ViewFrame, shader::BuiltIn};

pub(crate) static OPAQUE: BuiltIn = BuiltIn::new("opaque");

pub(crate) fn opaque<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let meshes = view.visible(graph);
    let material = |batch: &Batch<_>| &view.scene.assets.material(batch.key).material;
    let all_lit = view.all_lit
        && !meshes.batches.iter().map(material).any(|material| material.unlit || material.shader.is_some());
    let pass = view.attach_surfaces(graph.raster("opaque", &OPAQUE));
    view.all_lit = all_lit;
    let flipped = view.view.flipped();
    draw_meshes(pass, &view.scene, &meshes, move |batch, material| {
        has_solid_parts(material).then(|| Variant::of(batch, material, flipped))
    });
}
