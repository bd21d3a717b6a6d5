//! glTF's scenes and nodes, with their instances, cameras and lights.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};
use specula_ecs::{Camera, Handle, Hidden, Mesh, PointLight, Projection, SpotLight, Sun};
use specula_import::{Options, Scene};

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

#[test]
fn a_scene_is_chosen_by_name_or_number() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] = json!([{ "mesh": 0, "name": "lark" }, { "mesh": 0, "name": "owl" }]);
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "name": "Night", "nodes": [1] }, { "name": "Empty" }]);
    let names = |scene: Scene| placed(&scene).into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    let options = Options { scene: Some("Night".into()), ..Options::default() };
    assert_eq!(names(load_with(&[("a.glb", &gltf.glb())], &options).unwrap()), ["owl"]);
    let both = gltf.as_object("scene = 1\n[[object]]\nmodel = 'a.glb'").unwrap();
    assert_eq!(names(both), ["object 1/owl", "object 2/lark"]);
    assert!(names(gltf.as_object("scene = 'Empty'").unwrap()).is_empty());
    assert_refused(gltf.as_object("scene = 3"), "no scene 3 among the model's 3");
}

#[test]
fn instances_stand_within_their_node_and_share_a_mesh() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let attributes = json!({
        "TRANSLATION": gltf.floats("VEC3", 3, &[0.0, 0.0, 0.0, 0.0, 0.0, 5.0]),
        "ROTATION": gltf.floats("VEC4", 4, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
        "SCALE": gltf.floats("VEC3", 3, &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0]),
    });
    gltf.json["nodes"][0] = json!({ "mesh": 0, "scale": [2, 2, 2], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } } });
    let scene = gltf.load().unwrap();
    let ([(_, first), (_, second)], meshes) =
        (placed(&scene).try_into().unwrap(), all::<Handle<Mesh>>(&scene));
    assert_near(first.transform_point3(Vec3::X), [2.0, 0.0, 0.0]);
    assert_near(second.transform_point3(Vec3::X), [0.0, 6.0, 10.0]);
    assert_eq!(meshes[0], meshes[1]);
    gltf.json["accessors"][3]["count"] = 1.into();
    assert_refused(gltf.load(), "node 0: SCALE has 1 values for 2 instances");
}

#[test]
fn an_invisible_node_is_hidden() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"][0]["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    assert_eq!(all::<Hidden>(&gltf.load().unwrap()).len(), 1);
}

#[test]
fn a_scene_file_looks_through_a_model_s_camera_and_follows_it() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["cameras"] = json!([
        { "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } },
        { "type": "orthographic", "name": "Plan", "orthographic": { "xmag": 1, "ymag": 2, "znear": 1, "zfar": 9 } },
        { "type": "orthographic", "perspective": { "yfov": 0.5, "znear": 0.25 } },
    ]);
    gltf.json["nodes"] =
        json!([{ "mesh": 0, "children": [1, 2, 3] }, { "camera": 1 }, { "camera": 0 }, { "camera": 2 }]);
    gltf.clip("dolly", &[0.0, 2.0], &[(2, "translation", &[0.0, 0.0, 4.0, 0.0, 0.0, 8.0])]);

    let alone = gltf.load().unwrap();
    assert_eq!((alone.models[0].cameras.len(), alone.viewpoint), (2, None));
    assert!(alone.warnings[0].contains("camera 2 is left out"));
    let Camera { projection, near, far, .. } = gltf.as_object("camera = 'Plan'").unwrap().camera;
    assert_eq!((projection, near, far), (Projection::Orthographic { height: 4.0 }, 1.0, 9.0));

    let mut scene =
        gltf.as_object("camera = 0\nrotation = [0, 90, 0]\nscale = [2, 2, 2]\n[camera]\nfar = 70").unwrap();
    assert_near(scene.camera.transform.position, [8.0, 0.0, 0.0]);
    scene.set_time(1.0);
    let Camera { transform, projection, near, far, .. } = scene.camera;
    assert_eq!((projection, near, far), (Projection::Perspective { fov: 0.5 }, 0.25, 70.0));
    assert_near(transform.position, [12.0, 0.0, 0.0]);
    assert_near(transform.rotation * Vec3::NEG_Z, Vec3::NEG_X);
    assert_refused(gltf.as_object("camera = 0\n[camera]\nfov = 30"), "so [camera] may not");
}

/// The light is 100 m from the triangle, and faces it.
fn lit_by(light: Value) -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    let light =
        json!({ "translation": [0, 0, 100], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    gltf.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, light]);
    gltf
}

#[test]
fn lights_keep_their_units() {
    let scene = |light| lit_by(light).as_object("").unwrap();
    let point = json!({ "type": "point", "color": [1, 0.5, 0], "intensity": 7, "range": 3 });
    assert_eq!(
        only::<PointLight>(&scene(point.clone())),
        PointLight { range: Some(3.0), ..PointLight::new([1.0, 0.5, 0.0], 7.0) }
    );
    let spot = json!({ "type": "spot", "spot": { "innerConeAngle": 0.25, "outerConeAngle": 0.5 } });
    assert_eq!(only::<SpotLight>(&scene(spot)), PointLight::default().spot(0.25, 0.5));
    let sun = only::<Sun>(&scene(json!({ "type": "directional", "intensity": 683 })));
    assert_eq!((sun.direction, sun.illuminance), (Vec3::NEG_Z, 683.0));
    assert_eq!(all::<PointLight>(&lit_by(point).as_object("lights = false").unwrap()), []);
    assert_warned(
        lit_by(json!({ "type": "area" })).load(),
        "node 1 is left out: light 0: `area` is no type of light",
    );
}

#[test]
fn a_model_alone_is_exposed_for_its_own_lights() {
    // The candela of its point light and of its spot light, and the lux of all suns.
    for (light, expected) in [
        (json!({ "type": "directional", "intensity": 240 }), [0.0, 0.0, 2.4]),
        (json!({ "type": "directional", "intensity": 0.1 }), [0.0, 0.0, 2.4]),
        (json!({ "type": "point", "intensity": 240e4 }), [2.4e4, 0.0, 0.0]),
        (json!({ "type": "spot", "intensity": 240e4 }), [0.0, 2.4e4, 0.0]),
        (json!({ "type": "point", "intensity": 1e4 }), [1e4, 0.0, 1.4]),
        (json!({ "type": "point", "intensity": 240e4, "range": 50 }), [240e4, 0.0, 2.4]),
    ] {
        let (scene, expected) = (lit_by(light.clone()).load().unwrap(), Vec3::from(expected));
        let found = Vec3::new(
            all::<PointLight>(&scene).iter().map(|point| point.intensity).sum(),
            all::<SpotLight>(&scene).iter().map(|spot| spot.intensity).sum(),
            all::<Sun>(&scene).iter().map(|sun| sun.illuminance).sum(),
        );
        assert!((found - expected).abs().cmple(expected * 1e-3).all(), "{light}: {found}");
    }
}

#[test]
fn progress_counts_primitives_and_images() {
    let (mut gltf, (sender, calls)) = (Gltf::new(&TRIANGLE), std::sync::mpsc::channel());
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }), json!({ "uri": data_uri(&png([0; 4])) }));
    let options =
        Options::default().with_progress(move |progress| sender.send((progress.done, progress.all)).unwrap());
    load_with(&[("a.toml", b"object = [{ model = 'a.glb' }]"), ("a.glb", &gltf.glb())], &options).unwrap();
    assert_eq!(calls.try_iter().collect::<Vec<_>>(), [(0, 2), (1, 2), (2, 2)]);
}
