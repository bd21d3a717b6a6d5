//! The passes that find a grid probe's occluders, and whether it is buried in geometry.

use glam::{Mat4, UVec2, Vec3};
use specula_ecs::{View, geometry::Rect, probes::FACES};
use specula_framegraph::{Buffer, Graph, Texture, TextureDesc};
use wgpu::CompareFunction;

use crate::{
    formats,
    frame::scene::Scene,
    meshes::{list::DrawList, variant::Variant},
    shader::{BuiltIn, DEPTH},
};

static BURIED: BuiltIn = BuiltIn::new("probe_buried");

/// The eye steps back by this many metres, as `PULL_BACK` in WGSL, so that a surface through the probe shows.
const PULL_BACK: f32 = 0.02;

/// Draws the depth of both sides of all meshes, for the frame's first `faces` views, each in its [`viewport`].
pub(super) fn draw_two_sided<'f>(graph: &mut Graph<'f>, scene: &Scene<'f>, faces: usize) -> Texture {
    let views = &scene.frame.views[..faces];
    let size = views[0].size * UVec2::new(FACES, (faces as u32).div_ceil(FACES));
    let mut depth = graph.texture("two_sided_depth", TextureDesc::new(formats::DEPTH, size));
    let mut list = DrawList::new(scene.assets);
    for (index, view) in views.iter().enumerate() {
        list.add_view_at(scene.frame, index, viewport(index, view.size), |_, material| {
            Variant::caster(material)
        });
    }
    let pulled_back =
        |view: &View| view.lens * Mat4::from_translation(Vec3::NEG_Z * PULL_BACK) * view.view_from_world;
    let matrices = graph.upload("view_matrices", views.iter().map(pulled_back).collect::<Vec<_>>());
    let calls = list.grouped().upload(graph, scene);
    let pass = graph.raster("two_sided_depth", &DEPTH).read("clip_from_worlds", matrices);
    calls.draw(pass.constant("MULTI_VIEW", true).depth(&mut depth, CompareFunction::Greater), scene);
    depth
}

/// A view's part of the two-sided depth.
pub(super) fn viewport(view: usize, size: UVec2) -> Rect {
    Rect { min: UVec2::new(view as u32 % FACES, view as u32 / FACES) * size, size }
}

/// Returns a word for each probe, which is 1 if it is buried. `back_faces` has six layers of flags for each.
pub(super) fn find_buried(graph: &mut Graph<'_>, back_faces: Texture) -> Buffer {
    let probes = graph.desc(back_faces).layers / FACES;
    let mut buried = graph.buffer("buried_probes", 4 * u64::from(probes));
    let pass = graph.compute("probe_buried", &BURIED).read("back_faces", back_faces);
    pass.write("buried", &mut buried).dispatch([FACES * probes, 1, 1]);
    buried
}
