//! The shadow maps of point and spot lights. One pass draws each page of their atlas.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use specula_framegraph::{Graph, Texture};

use super::layer::Layer;
use crate::{
    frame::scene::Scene,
    layout::wgsl_struct,
    meshes::{list::DrawList, occlusion::Prepass, variant::Variant},
};

pub(super) fn draw<'f>(graph: &mut Graph<'f>, scene: &Scene<'f>, pages: &[Layer], maps: &mut Texture) {
    for (number, page) in pages.iter().enumerate() {
        let mut casters = DrawList::new(scene.assets);
        for &(view, corner) in &page.views {
            casters.add_view(scene.frame, view, corner, |_, material| Variant::caster(material));
        }
        let calls = casters.grouped().cull(graph, scene, maps, page.index, Prepass::Final);
        let name = if number == 0 { "punctual_shadows".into() } else { format!("punctual_shadows_{number}") };
        calls.draw_depth(graph, name, scene, maps.layer_mut(page.index));
    }
}

/// Leaves six faces for each light with shadows. `transmittance_layer` takes a layer of the shadow maps.
pub(super) fn bind<'f>(
    graph: &mut Graph<'f>,
    scene: &mut Scene<'f>,
    first_page: u32,
    transmittance_layer: impl Fn(u32) -> u32,
) {
    if scene.frame.punctual_shadows().next().is_none() {
        return;
    }
    let lights = scene.frame.lights.records();
    let mut faces = vec![ShadowFace::zeroed(); 6 * lights.iter().filter(|light| light.shadow > 0).count()];
    for (_, view, link) in scene.frame.punctual_shadows() {
        let (light, layer) = (&lights[link.light], first_page + link.page);
        let (axes, half) = (view.view_from_world.matrix3, view.size.as_vec2() / 2.0);
        let six = &mut faces[light.shadow as usize - 1..][..6];
        six[link.face.map_or(0..6, |face| face as usize..face as usize + 1)].fill(ShadowFace {
            right: axes.row(0).into(),
            focal: view.lens.x_axis.x * half.x,
            down: (-axes.row(1)).into(),
            near: view.lens.w_axis.z,
            middle: link.corner.as_vec2() + half,
            layer,
            transmittance_layer: transmittance_layer(layer),
            radius: light.radius,
            max_search: light.max_blocker_search(view.size.x),
            padding: Vec2::ZERO,
        });
    }
    let soft = faces.iter().any(|face| face.radius > 0.0);
    let faces = graph.upload("shadow_faces", faces);
    scene
        .bindings
        .bind("shadow_faces", faces)
        .flag("PUNCTUAL_SHADOWS", true)
        .flag("SOFT_PUNCTUAL_SHADOWS", soft);
}

wgsl_struct!(
    struct ShadowFace {
        right: Vec3,
        focal: f32,
        down: Vec3,
        near: f32,
        middle: Vec2,
        layer: u32,
        transmittance_layer: u32,
        radius: f32,
        max_search: f32,
        padding: Vec2,
    }
);
