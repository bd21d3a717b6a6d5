//! The sun's cascaded shadow maps, and the depth-peeled second layer of shadows that fade with distance.

use specula_ecs::views::CASCADES;
use specula_framegraph::{Graph, Texture, TextureDesc};
use wgpu::{CompareFunction, Face};

use crate::{
    formats::DEPTH,
    frame::scene::Scene,
    meshes::{list::DrawList, occlusion::Prepass, variant::Variant},
    shader::BuiltIn,
};

static PEEL: BuiltIn = BuiltIn::new("shadow_peel");

/// The share of the fading distance that is peeled off with the first layer. Shadows hardly fade within it.
const PEELED: f32 = 1.0 / 8.0;

/// `first` is the view of the finest cascade.
pub(super) fn draw<'f>(graph: &mut Graph<'f>, scene: &Scene<'f>, first: usize) -> Texture {
    let (frame, count) = (scene.frame, CASCADES as u32);
    let fade = Some(scene.settings.shadow_fade).filter(|&fade| fade > 0.0);
    let layers = if fade.is_some() { 2 * count } else { count };
    let mut maps =
        graph.texture("shadow_maps", TextureDesc::new(DEPTH, frame.views[first].size).layers(layers));
    for (layer, cascade) in (0..).zip(frame.cascades()) {
        let flipped = frame.views[cascade].flipped();
        let casters = DrawList::of_view(scene, cascade, |batch, material| {
            // The sun is outside every solid, so the far side of one adds nothing.
            let caster = Variant::caster(material)?;
            let solid = scene.assets.mesh(batch)?.solid && !caster.masked && !batch.deformed();
            Some(Variant {
                culled: solid.then_some(Face::Back),
                flipped: solid && batch.flipped() != flipped,
                ..caster
            })
        });
        let calls = casters.cull(graph, scene, &mut maps, layer, Prepass::Final);
        calls.draw_depth(graph, format!("shadow_{layer}"), scene, maps.layer_mut(layer));

        let Some(fade) = fade else { continue };
        let casters = DrawList::of_view(scene, cascade, |_, material| {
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
    maps
}
