//! The shadow maps of all point and spot lights, drawn into one atlas by one pass.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec3};
use specula_ecs::{
    Handle, Mesh, View, culling::Batch, geometry::Rect, records::MeshBatch, views::ShadowMapLink,
};
use specula_framegraph::{Graph, TextureDesc};
use wgpu::CompareFunction;

use crate::{
    draw::meshes::{Variant, draw_batches},
    formats::DEPTH,
    frame::scene::Scene,
    layout::wgsl_struct,
    shader::BuiltIn,
};

static SHADER: BuiltIn = BuiltIn::new("punctual_shadows");

pub(super) fn draw<'f>(graph: &mut Graph<'f>, scene: &mut Scene<'f>) {
    let frame = scene.frame;
    let Some((first, ..)) = frame.punctual_shadows().next() else { return };
    let casters = Casters::of(scene);
    let extent =
        frame.punctual_shadows().fold(UVec2::ONE, |most, (_, view, link)| most.max(link.corner + view.size));
    let mut atlas =
        graph.texture("shadow_atlas", TextureDesc::new(DEPTH, extent.map(u32::next_power_of_two)));

    let matrices = frame.punctual_shadows().map(|(_, view, _)| view.lens * view.view_from_world);
    let matrices = graph.upload("shadow_matrices", matrices.collect::<Vec<_>>());
    let map_of_instance = graph.upload("shadow_map_numbers", casters.map_of_instance);
    let meshes = scene.list(graph, first, casters.instances.into());
    let pass = graph
        .raster("punctual_shadows", &SHADER)
        .read("clip_from_worlds", matrices)
        .read("map_of_instance", map_of_instance)
        .depth(&mut atlas, CompareFunction::Greater);
    draw_batches(pass, scene, &meshes, casters.batches.into(), casters.viewports, Variant::caster);
    let faces = graph.upload("shadow_faces", ShadowFace::all(scene));
    scene.bindings.bind("shadow_atlas", atlas).bind("shadow_faces", faces).flag("PUNCTUAL_SHADOWS", true);
}

/// The instances of all maps, end to end.
#[derive(Default)]
struct Casters {
    instances: Vec<u32>,
    map_of_instance: Vec<u32>,
    batches: Vec<Batch<MeshBatch>>,
    viewports: Vec<Rect>,
}

impl Casters {
    fn of(scene: &Scene<'_>) -> Self {
        let (mut all, meshes) = (Self::default(), scene.frame.visible::<Handle<Mesh>>());
        for (number, (index, view, link)) in (0..).zip(scene.frame.punctual_shadows()) {
            let before = all.instances.len() as u32;
            let batches = meshes.batches(index).iter().map(|Batch { key, instances }| Batch {
                key: *key,
                instances: before + instances.start..before + instances.end,
            });
            all.batches.extend(batches);
            all.viewports.resize(all.batches.len(), Rect { min: link.corner, size: view.size });
            all.instances.extend(meshes.instances(index));
            all.map_of_instance.resize(all.instances.len(), number);
        }
        all
    }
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
    /// Six for each lamp with shadows.
    fn all(scene: &Scene<'_>) -> Vec<Self> {
        let lamps = scene.frame.lights.records();
        let mut faces = vec![Self::zeroed(); 6 * lamps.iter().filter(|lamp| lamp.shadow > 0).count()];
        for (_, view, link) in scene.frame.punctual_shadows() {
            let six = &mut faces[lamps[link.light].shadow as usize - 1..][..6];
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
