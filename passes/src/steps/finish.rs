//! Meshes and depth in; the clearcoat, sheen and reflectance of those that have any out.

use specula_ecs::{Handle, Material, Mesh};
use specula_framegraph::Graph;
use wgpu::{CompareFunction, TextureFormat};

use super::meshes::{Variant, draw_meshes};
use crate::{ViewFrame, assets::factors::has_solid_parts, shader::BuiltIn};

pub(crate) static FINISH: BuiltIn = BuiltIn::new("finish");

pub(crate) fn finish<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let drawn = |material: &Material| material.has_finish() && has_solid_parts(material);
    let batches = view.scene.frame.sweep::<Handle<Mesh>>().batches(view.index);
    if !batches.iter().any(|batch| drawn(&view.scene.assets.material(batch.key).material)) {
        return;
    }
    let (meshes, flipped) = (view.visible(graph), view.view.flipped());
    let mut finish = graph.texture("finish", view.desc(TextureFormat::Rgba32Uint));
    let pass =
        graph.raster("finish", &FINISH).color(&mut finish).depth_test(view.depth, CompareFunction::Equal);
    draw_meshes(pass, &view.scene, &meshes, move |batch, material| {
        drawn(material).then(|| Variant::of(batch, material, flipped))
    });
    view.finish = Some(finish);
}
