//! Meshes in; surfaces and depth out.

use specula_ecs::Batch;
use specula_framegraph::{Graph, PassBuilder, Raster};
use wgpu::CompareFunction;

use super::meshes::{Variant, draw_batches};
use crate::{Surfaces, ViewFrame, assets::factors::has_solid_parts, shader::BuiltIn, surfaces::Detail};

pub(crate) static OPAQUE: BuiltIn = BuiltIn::new("opaque");

pub(crate) fn opaque<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (meshes, flipped) = (view.visible(graph), view.view.flipped());
    let (assets, frame) = (view.scene.assets, view.scene.frame);
    let material = |batch: &Batch<_>| &assets.material(batch.key).material;
    view.all_lit &=
        !meshes.batches.iter().map(material).any(|material| material.unlit || material.shader.is_some());

    // The plainest go first, so that none is drawn over what it does not write.
    let nothing_drawn = view.depth == view.empty_depth;
    let least = if nothing_drawn { Detail::Plain } else { Detail::Full };
    let detail = move |batch| Detail::of_batch(batch, assets, frame).max(least);
    let mut batches = meshes.batches.to_vec();
    batches.sort_by_cached_key(|batch| detail(batch.key));

    let pass = opaque_pass(graph, view, view.scene.detail.max(least));
    draw_batches(pass, &view.scene, &meshes, batches.into(), Vec::new(), move |batch, material| {
        has_solid_parts(material)
            .then(|| Variant { detail: detail(batch), ..Variant::of(batch, material, flipped) })
    });
    view.normal_of_meshes = nothing_drawn.then_some(view.surfaces.normal);
}

/// What is not attached gets a clear, which is dropped unless a user's pass asks for that very texture.
pub(super) fn opaque_pass<'g, 'f>(
    graph: &'g mut Graph<'f>,
    view: &mut ViewFrame<'f>,
    detail: Detail,
) -> PassBuilder<'g, 'f, Raster> {
    let Surfaces { albedo, normal, tags, emissive } = &mut view.surfaces;
    let mut textures = [albedo, normal, tags, emissive];
    let (attached, blank) = textures.split_at_mut(detail as usize);
    for texture in blank {
        graph.clear(&mut **texture);
        view.blank.push(**texture);
    }
    let pass = graph.raster("opaque", &OPAQUE).depth(&mut view.depth, CompareFunction::Greater);
    attached.iter_mut().fold(pass, |pass, texture| pass.color(&mut **texture))
}
