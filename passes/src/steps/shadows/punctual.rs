//! The shadow maps of all point and spot lights, drawn into one atlas by one pass.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec3};
use specula_ecs::{View, views::ShadowMapLink};
use specula_framegraph::{Graph, TextureDesc};

use crate::{
    formats::DEPTH,
    frame::scene::Scene,
    layout::wgsl_struct,
    meshes::{list::DrawList, occlusion::Prepass, variant::Variant},
};

pub(super) fn draw<'f>(graph: &mut Graph<'f>, scene: &mut Scene<'f>) {
    let maps = || scene.frame.punctual_shadows();
    let Some(extent) = maps().map(|(_, view, link)| link.corner + view.size).reduce(UVec2::max) else {
        return;
    };
    let mut atlas =
        graph.texture("shadow_atlas", TextureDesc::new(DEPTH, extent.map(u32::next_power_of_two)));
    let mut casters = DrawList::new(scene.assets);
    for (index, _, link) in maps() {
        casters.add_view(scene.frame, index, link.corner, |_, material| Variant::caster(material));
    }
    let calls = casters.grouped().cull(graph, scene, &mut atlas, 0, Prepass::Final);
    calls.draw_depth(graph, "punctual_shadows", scene, atlas.layer_mut(0));
    let faces = graph.upload("shadow_faces", ShadowFace::all(scene));
    scene.bindings.bind("shadow_atlas", atlas).bind("shadow_faces", faces).flag("PUNCTUAL_SHADOWS", true);
}

wgsl_struct!(
    struct ShadowFace {
        right: Vec3,
        focal: f32,
        down: Vec3,
        near: f32,
        middle: Vec2,
        padding: Vec2,
    }
);

impl ShadowFace {
    /// Six for each light with shadows.
    fn all(scene: &Scene<'_>) -> Vec<Self> {
        let lights = scene.frame.lights.records();
        let mut faces = vec![Self::zeroed(); 6 * lights.iter().filter(|light| light.shadow > 0).count()];
        for (_, view, link) in scene.frame.punctual_shadows() {
            let six = &mut faces[lights[link.light].shadow as usize - 1..][..6];
            six[link.face.map_or(0..6, |face| face as usize..face as usize + 1)].fill(Self::new(view, link));
        }
        faces
    }

    fn new(view: &View, link: ShadowMapLink) -> Self {
        let (axes, half) = (view.view_from_world.matrix3, view.size.as_vec2() / 2.0);
        Self {
            right: axes.row(0).into(),
            focal: view.lens.x_axis.x * half.x,
            down: (-axes.row(1)).into(),
            near: view.lens.w_axis.z,
            middle: link.corner.as_vec2() + half,
            padding: Vec2::ZERO,
        }
    }
}
