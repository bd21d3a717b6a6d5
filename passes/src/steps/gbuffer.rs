//! The G-buffer pass: opaque and alpha-tested meshes.

use specula_framegraph::{Graph, PassBuilder, Raster};
use wgpu::CompareFunction;

use crate::{
    assets::attachments::Attachments,
    frame::{step::BuiltInStep, view::ViewFrame},
    meshes::{list::DrawList, occlusion::Prepass, variant::Variant},
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare);

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (scene, flipped, mirrors_drawn) =
        (view.scene.clone(), view.view.flipped(), view.bindings.is_set("MIRRORS"));
    // A mesh that skips an attachment must find it clear, so all write everything if an earlier step has drawn.
    let least = match graph.is_blank(view.depth) {
        true => Attachments::tagged_if(scene.frame.has_mesh_overrides()),
        false => Attachments::All,
    };
    let list = DrawList::of_view(scene.frame, scene.assets, view.index, |batch, material| {
        if !material.opaque_parts {
            return None;
        }
        if let Some(roughness) = material.roughness().filter(|_| !view.is_mirrored(batch, mirrors_drawn)) {
            view.request_ssr(roughness);
        }
        let topology = scene.assets.mesh(batch).map(|mesh| mesh.topology).unwrap_or_default();
        let of_mesh = Attachments::of_topology(topology).max(Attachments::of_batch(batch));
        Some(Variant {
            attachments: material.attachments.max(of_mesh).max(least),
            bindless: (material.color_texture || material.detail_textures || material.other_textures)
                && scene.assets.materials().row(batch).bindless.is_some(),
            layers: material.unshaded_layers(),
            ..Variant::of(batch, material, flipped)
        })
    });
    let calls = list.cull(graph, &scene, &mut view.depth, 0, Prepass::Redrawn);
    calls.draw(begin(graph, view, scene.attachments.max(least)), &scene);
}

/// Starts a G-buffer pass. The textures that it does not attach get a clear, which the graph drops unless a pass reads them.
pub(crate) fn begin<'g, 'f>(
    graph: &'g mut Graph<'f>,
    view: &mut ViewFrame<'f>,
    attachments: Attachments,
) -> PassBuilder<'g, 'f, Raster> {
    let mut textures = view.surfaces.attachments();
    let (attached, unused) = textures.split_at_mut(attachments as usize);
    unused.iter_mut().for_each(|texture| graph.clear(&mut **texture));
    let pass = graph
        .raster("opaque", view.scene.assets.gbuffer_shader())
        .depth(&mut view.depth, CompareFunction::Greater);
    attached.iter_mut().fold(pass, |pass, texture| pass.color(&mut **texture))
}
