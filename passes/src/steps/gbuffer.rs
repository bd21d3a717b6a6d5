//! The G-buffer pass: opaque and alpha-tested meshes.

use specula_framegraph::{Graph, PassBuilder, Raster};
use wgpu::CompareFunction;

use crate::{
    assets::{attachments::Attachments, factors::has_opaque_parts},
    draw::{
        meshes::{Variant, draw_batches},
        roughness,
    },
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::GBUFFER,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare);

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let (meshes, flipped) = (view.visible(graph), view.view.flipped());
    let (assets, frame) = (view.scene.assets, view.scene.frame);

    let mirrors_drawn = view.bindings.is_set("MIRRORS");
    for batch in meshes.batches {
        let material = &assets.material(batch.key).material;
        if has_opaque_parts(material) && !roughness::is_mirrored(view, batch.key, mirrors_drawn) {
            roughness::of_material(material).into_iter().for_each(|range| view.request_ssr(range));
        }
    }

    // A mesh that skips an attachment must find it clear. So those that write fewest go first,
    // and all write everything if an earlier step has drawn.
    let least = if graph.is_blank(view.depth) { Attachments::Plain } else { Attachments::All };
    let written = move |batch| {
        Attachments::of_material(&assets.material(batch).material)
            .max(Attachments::of_topology(assets.mesh(batch).topology))
            .max(Attachments::tagged_if(batch.mirror() || frame.has_mesh_overrides()))
            .max(least)
    };
    let mut batches = meshes.batches.to_vec();
    batches.sort_by_cached_key(|batch| written(batch.key));

    let pass = begin(graph, view, view.scene.attachments.max(least));
    draw_batches(pass, &view.scene, &meshes, batches.into(), Vec::new(), move |batch, material| {
        has_opaque_parts(material)
            .then(|| Variant { attachments: written(batch), ..Variant::of(batch, material, flipped) })
    });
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
    let pass = graph.raster("opaque", &GBUFFER).depth(&mut view.depth, CompareFunction::Greater);
    attached.iter_mut().fold(pass, |pass, texture| pass.color(&mut **texture))
}
