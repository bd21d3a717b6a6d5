//! The suns' cascaded shadow maps, and the depth-peeled second layer of shadows that fade with distance.

use rayon::prelude::*;
use specula_ecs::{Frame, Handle, Mesh};
use specula_framegraph::{Graph, Texture};
use wgpu::{CompareFunction, Face};

use crate::{
    assets::GpuAssets,
    frame::scene::Scene,
    meshes::{list::DrawList, occlusion::Prepass, variant::Variant},
    shader::BuiltIn,
};

static PEEL: BuiltIn = BuiltIn::new("shadow_peel");

/// The share of the fading distance that is peeled off with the first layer. Shadows hardly fade within it.
const PEELED: f32 = 1.0 / 8.0;
/// Fewer batches are not worth a thread.
const BATCHES_PER_TASK: usize = 4096;

/// `cascades` are the indices of the views of all suns.
pub(super) fn draw<'f>(graph: &mut Graph<'f>, scene: &Scene<'f>, cascades: &[usize], maps: &mut Texture) {
    let (frame, assets, count) = (scene.frame, scene.assets, cascades.len() as u32);
    let fade = Some(scene.settings.shadow_fade).filter(|&fade| fade > 0.0);
    let batches: usize =
        cascades.iter().map(|&view| frame.visible::<Handle<Mesh>>().batches(view).len()).sum();
    let views_per_task = if batches > BATCHES_PER_TASK { 1 } else { cascades.len() };
    let lists = cascades.par_iter().with_min_len(views_per_task).map(|&view| casters(frame, assets, view));
    for ((layer, &cascade), casters) in (0..).zip(cascades).zip(lists.collect::<Vec<_>>()) {
        let calls = casters.cull(graph, scene, maps, layer, Prepass::Final);
        calls.draw_depth(graph, format!("shadow_{layer}"), scene, maps.layer_mut(layer));

        let Some(fade) = fade else { continue };
        let casters = DrawList::of_view(frame, assets, cascade, |_, material| {
            Some(Variant { depth_only: false, ..Variant::caster(material)? })
        });
        let calls = casters.upload(graph, scene);
        let pass = graph
            .raster(format!("peel_{layer}"), &PEEL)
            .read("first_layer", maps.layer(layer))
            .uniform("thickness", &(PEELED * fade * frame.views[cascade].lens.z_axis.z))
            .depth(maps.layer_mut(count + layer), CompareFunction::Greater);
        calls.draw(pass, scene);
    }
}

fn casters<'f>(frame: &Frame, assets: &'f GpuAssets, cascade: usize) -> DrawList<'f> {
    let flipped = frame.views[cascade].flipped();
    DrawList::of_view(frame, assets, cascade, |batch, material| {
        // The sun is outside every solid, so the far side of one adds nothing.
        let caster = Variant::caster(material)?;
        let solid = !caster.masked && !batch.deformed() && assets.mesh(batch)?.solid;
        Some(Variant {
            culled: solid.then_some(Face::Back),
            flipped: solid && batch.flipped() != flipped,
            ..caster
        })
    })
}
