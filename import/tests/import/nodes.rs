//! glTF's hierarchy.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Quat, Vec3};
use serde_json::json;
use specula_ecs::{Handle, Mesh};

use crate::support::*;

#[test]
fn the_default_scene_is_placed_through_its_parents() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "name": "leaf", "translation": [1, 0, 0] },
        { "mesh": 0, "children": [0], "scale": [2, 2, 2] },
        { "children": [1], "translation": [0, 0, 5], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2] },
        { "mesh": 0, "name": "in another scene" },
    ]);
    gltf.json["scenes"] = json!([{ "nodes": [3] }, { "nodes": [2] }]);
    gltf.json["scene"] = 1.into();
    let scene = gltf.load().unwrap();
    let (names, poses): (Vec<_>, Vec<_>) = placed(&scene).into_iter().unzip();
    assert_eq!(names, ["leaf", "node 1"]);
    assert_near(poses[0].translation, [0.0, 2.0, 5.0]);
    assert_near(poses[1].translation, [0.0, 0.0, 5.0]);
    let meshes = all::<Handle<Mesh>>(&scene);
    assert_eq!(meshes[0], meshes[1]);
}

#[test]
fn a_matrix_is_kept_when_it_mirrors_or_flattens() {
    let turn = Mat4::from_rotation_translation(Quat::from_scaled_axis(Vec3::new(0.3, 1.0, -2.0)), Vec3::X);
    let scales =
        [[1.0, 2.0, 3.0], [1.0, -2.0, 3.0], [0.0, 2.0, 3.0], [-1.0, 0.0, 3.0], [0.0, 0.0, 3.0], [0.0; 3]];
    for matrix in scales.map(|scale| turn * Mat4::from_scale(scale.into())) {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.json["nodes"] = json!([
            { "mesh": 0, "matrix": matrix.to_cols_array(), "children": [1] },
            { "mesh": 0, "translation": [1, 2, 3] },
        ]);
        let scene = gltf.load().unwrap();
        assert!(scene.warnings.is_empty());
        let placed = placed(&scene);
        assert!(Mat4::from(placed[0].1).abs_diff_eq(matrix, 1e-5), "{matrix} became {}", placed[0].1);
        assert_near(placed[1].1.translation, matrix.transform_point3(Vec3::new(1.0, 2.0, 3.0)));
    }
}

#[test]
fn shear_is_warned_of() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    assert!(gltf.load().unwrap().warnings[0].contains("shear"));
}
