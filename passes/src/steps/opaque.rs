//! Meshes in; surfaces and depth out.

use glam::Vec3;
use specula_ecs::{Batch, MeshBatch};
use specula_framegraph::Graph;

use super::meshes::{Variant, draw_batches};
use crate::{GpuAssets, ViewFrame, assets::factors::has_solid_parts, shader::BuiltIn};

pub(crate) static OPAQUE: BuiltIn = BuiltIn::new("opaque");

pub(crate) fn opaque<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (meshes, assets, flipped) = (view.visible(graph), view.scene.assets, view.view.flipped());
    let material = |batch: &Batch<_>| &assets.material(batch.key).material;
    let all_lit = view.all_lit
        && !meshes.batches.iter().map(material).any(|material| material.unlit || material.shader.is_some());
    // Plain meshes go first, and so need not write what the emissive attachment holds already.
    let nothing_drawn = view.depth == view.empty_depth;
    let plain = move |batch| nothing_drawn && is_plain(assets, batch);
    let mut batches = meshes.batches.to_vec();
    batches.sort_by_cached_key(|batch| !plain(batch.key));

    let pass = view.attach_surfaces(graph.raster("opaque", &OPAQUE));
    view.all_lit = all_lit;
    draw_batches(pass, &view.scene, &meshes, batches.into(), Vec::new(), move |batch, material| {
        has_solid_parts(material)
            .then(|| Variant { plain: plain(batch), ..Variant::of(batch, material, flipped) })
    });
}

/// Whether it can have neither emission nor occlusion.
fn is_plain(assets: &GpuAssets, batch: MeshBatch) -> bool {
    let material = &assets.material(batch).material;
    let glows =
        material.unlit || material.emissive != Vec3::ZERO || !assets.mesh(batch).topology.is_triangles();
    !glows && material.occlusion_texture.is_none() && material.shader.is_none()
}
