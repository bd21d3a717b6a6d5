//! Automatic framing, for a scene that names no camera.

use glam::{UVec2, Vec3};
use specula_ecs::{Aabb, View};
use specula_import::Scene;

use crate::support::*;

#[track_caller]
fn assert_fill(scene: &Scene, size: UVec2, points: &[Vec3]) {
    let view = View::of_camera(&scene.camera, size, Vec3::ZERO);
    let seen = points.iter().map(|&point| (view.lens * view.view_from_world).project_point3(point));
    let Aabb { min, max } = Aabb::around(seen).unwrap();
    let fill = min.abs().max(max.abs()).truncate().max_element();
    assert!((0.8..1.0).contains(&fill) && min.z > 0.0 && max.z < 1.0, "from {min} to {max}");
}

#[test]
fn a_model_of_any_size_fills_the_picture() {
    for size in [1e-3, 1.0, 1e4] {
        let points = TRIANGLE.map(|corner| (Vec3::from(corner) + 50.0) * size);
        assert_fill(&Gltf::new(&points.map(Into::into)).load().unwrap(), UVec2::ONE, &points);
    }
}

#[test]
fn a_deep_model_has_equal_margins() {
    let points = [[-4.0, 0.0, 4.0], [4.0, 0.0, 4.0], [0.0, 1.0, -4.0]];
    let view = View::of_camera(&Gltf::new(&points).load().unwrap().camera, UVec2::ONE, Vec3::ZERO);
    let seen =
        Aabb::around(points.map(|point| (view.lens * view.view_from_world).project_point3(point.into())))
            .unwrap();
    assert!(seen.center().truncate().length() < 0.03 && seen.half_extents().x > 0.87, "{seen:?}");
}

#[test]
fn vertices_that_no_triangle_uses_are_not_framed() {
    let mut gltf = Gltf::new(&[TRIANGLE, [[100.0; 3]; 3]].concat());
    gltf.indices(U8, &[0u8, 1, 2]);
    assert_fill(&gltf.load().unwrap(), UVec2::ONE, &TRIANGLE.map(Vec3::from));
}

#[test]
fn a_scene_file_is_framed_at_any_aspect_without_what_it_hides() {
    let text = "object = [{ shape = 'box', scale = [2, 2, 2] }, { shape = 'box', position = [90, 0, 0], hidden = true }]";
    for size in [UVec2::new(16, 9), UVec2::new(9, 16)] {
        let scene = Scene::parse(text, "scene.toml".as_ref(), size.x as f32 / size.y as f32).unwrap();
        assert_fill(&scene, size, &Aabb::UNIT.corners());
    }
}
