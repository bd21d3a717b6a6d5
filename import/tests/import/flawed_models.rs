//! The flaws that exporters leave are accepted: silently if the meaning is plain, and with a warning if something is lost.

use glam::Vec3;
use serde_json::{Value, json};
use specula_ecs::{Filter, Handle, Mesh, SpotLight, Wrap};
use specula_import::Scene;

use crate::support::*;

/// A textured triangle. Accessors and views 0, 1 and 2 are its positions, indices and normals.
fn sound() -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.indices(U16, &[0u16, 1, 2]);
    gltf.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
    let material = json!({ "emissiveTexture": { "index": 0 }, "emissiveFactor": [1, 1, 1] });
    gltf.material(material, json!({ "uri": data_uri(&png([9; 4])) }));
    gltf.json["textures"][0]["sampler"] = 0.into();
    gltf.json["samplers"] = json!([{}]);
    gltf
}

fn with(place: &str, key: &str, value: Value) -> Gltf {
    let mut gltf = sound();
    gltf.json.pointer_mut(place).unwrap()[key] = value;
    gltf
}

/// Checks that the triangle is there, with one warning that has these words, or with none.
#[track_caller]
fn assert_drawn(scene: Scene, warning: &str) -> Scene {
    let mesh = scene.assets.get(only::<Handle<Mesh>>(&scene)).unwrap();
    let corners = Vec::from_iter(mesh.indices().iter().map(|&index| posed(&scene)[index as usize]));
    assert_eq!(corners, TRIANGLE.map(Vec3::from));
    let warnings = &scene.warnings;
    assert_eq!(warnings.len(), usize::from(!warning.is_empty()), "{warnings:?}, for `{warning}`");
    assert!(warnings.iter().all(|found| found.contains(warning)), "{warnings:?}, for `{warning}`");
    scene
}

const PRIMITIVE: &str = "/meshes/0/primitives/0";

#[test]
fn a_flaw_with_a_plain_meaning_is_mended_silently() {
    for (place, key, value) in [
        ("", "scenes", json!([])),
        ("", "skins", json!(null)),
        ("/asset", "version", json!(2.0)),
        ("/scenes/0", "nodes", json!([0, 0])),
        ("/nodes/0", "name", json!(7)),
        ("/nodes/0", "skin", json!(-1)),
        ("/nodes/0", "children", json!(null)),
        ("/nodes/0", "matrix", json!([])),
        ("/nodes/0", "translation", json!([null, 0, 0])),
        ("/nodes/0", "rotation", json!([0, 0, 0, 0])),
        (PRIMITIVE, "indices", json!(-1)),
        (PRIMITIVE, "material", json!(-1)),
        (PRIMITIVE, "targets", json!([{ "POSITION": 0, "TANGENT": -1 }])),
        ("/meshes/0/primitives/0/attributes", "COLOR_0", json!(-1)),
        ("/meshes/0/primitives/0/attributes", "BATCHID", json!(1)),
        ("/accessors/0", "min", json!([null, null, null])),
        ("/bufferViews/0", "byteStride", json!(0)),
        ("/bufferViews/1", "byteStride", json!(2)),
        ("/bufferViews/0", "target", json!(0)),
        ("/bufferViews/2", "byteLength", json!(999)),
        ("", "buffers", json!([{ "byteLength": 999 }])),
        ("/materials/0", "normalTexture", json!({})),
        ("/materials/0", "normalTexture", json!({ "index": -1 })),
        ("/materials/0", "pbrMetallicRoughness", json!({ "baseColorFactor": [1, 0, 0] })),
        ("/materials/0", "emissiveFactor", json!([0, 0, 0, 1])),
        ("/materials/0", "alphaMode", json!("")),
        ("/materials/0", "doubleSided", json!(1)),
        ("/materials/0", "emissiveFactor", json!([null, 0, 0])),
        ("", "buffers", json!([{ "byteLength": 80, "uri": "" }])),
        ("/materials/0", "pbrMetallicRoughness", json!({ "roughnessFactor": "0.5" })),
        ("/nodes/0", "extras", json!("a note")),
        ("", "extras", json!([1])),
        ("", "extensions", json!([])),
        ("", "buffers", json!([{ "byteLength": 80 }, { "byteLength": 4, "uri": "unused.bin" }])),
        ("", "cameras", json!([{}, { "type": "orthographic", "orthographic": { "ymag": 1 } }])),
        ("/samplers/0", "minFilter", json!(0)),
        ("", "cameras", json!([{ "type": "perspective", "perspective": { "yfov": 1 } }])),
        ("", "animations", json!([{}])),
    ] {
        let loaded = with(place, key, value.clone()).load();
        assert_drawn(loaded.unwrap_or_else(|error| panic!("{place}/{key} = {value}: {error}")), "");
    }
}

#[test]
fn a_flaw_that_loses_something_is_a_warning() {
    let animation = |node, path| {
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        json!([{ "samplers": [{ "input": 1, "output": 1 }], "channels": [channel] }])
    };
    for (place, key, value, warning) in [
        ("", "scene", json!(4), "scene 4 does not exist"),
        ("", "extensionsRequired", json!(["ACME_materials_glitter"]), "ACME_materials_glitter"),
        ("", "nodes", json!([{ "children": [1, 1] }, { "mesh": 0 }]), "node 1 has two parents"),
        ("", "animations", animation(9, "scale"), "animation 0: channel 0 is left out: it names node 9"),
        ("", "animations", animation(0, "tint"), "`tint` is no property"),
        ("", "animations", animation(0, "scale"), "3 floats are not the values of 3 keys"),
        (PRIMITIVE, "material", json!(3), "material 3 does not exist"),
        ("/accessors/2", "count", json!(2), "mesh 0: NORMAL is left out"),
        ("/materials/0/emissiveTexture", "index", json!(1), "texture 1 does not exist"),
        ("/textures/0", "sampler", json!(1), "sampler 1 does not exist"),
        ("/textures/0", "source", json!(1), "image 1 is left out"),
    ] {
        assert_drawn(with(place, key, value).load().expect(warning), warning);
    }
}

#[test]
fn an_image_that_cannot_be_read_is_left_out_with_the_emission_that_it_masks() {
    for (uri, warning) in [
        ("lost.png", "lost.png"),
        ("acme://lost.png", "nothing is fetched"),
        ("data:image/png;base64,@", "its data URI is broken"),
        (&data_uri(&png([0; 4])[..40]), "image 0 is left out"),
        (&data_uri(b"no image"), "it is not a PNG"),
    ] {
        let material = material(&assert_drawn(with("/images/0", "uri", json!(uri)).load().unwrap(), warning));
        assert_eq!((material.emissive_texture, material.emissive), (None, Vec3::ZERO));
    }
}

#[test]
fn a_file_is_found_in_any_case_and_from_a_path_on_another_machine() {
    for (uri, name) in [
        ("Maps/Bark.PNG", "m/maps/bark.png"),
        ("C:\\Users\\ann\\bark.png", "m/bark.png"),
        ("file:///home/ann/bark.png", "m/Textures/bark.png"),
        ("bark.png?v=2", "m/bark.png"),
    ] {
        let glb = with("/images/0", "uri", json!(uri)).glb();
        let scene = assert_drawn(load(&[("m/a.glb", &glb), (name, &png([9; 4]))]).unwrap(), "");
        assert!(material(&scene).emissive_texture.is_some());
    }
    let gltf = sound();
    assert_drawn(load(&[("a.gltf", gltf.text("A.BIN").as_bytes()), ("a.bin", &gltf.buffer)]).unwrap(), "");

    let (glb, image) = (with("/images/0", "uri", json!("../bark.png")).glb(), png([9; 4]));
    let outside = load(&[("m/a.glb", &glb), ("bark.png", &image), ("m/bark.png", &image)]).unwrap();
    assert_eq!(material(&assert_drawn(outside, "outside the model's folder")).emissive_texture, None);
}

#[test]
fn other_constants_of_a_sampler_become_the_nearest() {
    let gltf = with("", "samplers", json!([{ "magFilter": 9986, "wrapS": 10496, "wrapT": 0 }]));
    let sampling = material(&gltf.load().unwrap()).emissive_texture.unwrap().sampling;
    assert_eq!((sampling.magnify, sampling.wrap), (Filter::Nearest, [Wrap::Clamp, Wrap::Repeat]));
}

#[test]
fn an_index_of_refraction_below_1_does_not_hide_its_mesh() {
    let gltf = with("/materials/0", "extensions", json!({ "KHR_materials_ior": { "ior": 0.7 } }));
    let material = material(&gltf.load().unwrap());
    assert_eq!((material.ior, material.check()), (1.0, Ok(())));
}

#[test]
fn only_the_triangles_with_a_bad_corner_are_left_out() {
    let spare = [[f32::NAN; 3], [f32::INFINITY, 0.0, 0.0]];
    for bad in [&[0u16, 1, 3][..], &[4, 1, 2], &[0, 1, 9], &[0, u16::MAX, 1], &[0, 1]] {
        for copies in [1, 4] {
            let mut gltf =
                Gltf::new(&[&TRIANGLE[..], &spare.repeat(copies)[..]].concat()[..9.min(3 + 2 * copies)]);
            gltf.indices(U16, &[&[0, 1, 2], bad].concat());
            assert_drawn(gltf.load().unwrap(), "mesh 0: 1 of 2 triangles are left out");
        }
    }
}

#[test]
fn keys_are_sorted_and_those_that_are_not_finite_are_left_out() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let values = [4.0, 0.0, f32::NAN, 2.0].map(|z| [0.0, 0.0, z]);
    gltf.clip("slide", &[2.0, 0.0, 0.5, 1.0], &[(0, "translation", values.as_flattened())]);
    let mut scene = assert_drawn(gltf.load().unwrap(), "not finite");
    for time in [0.25, 1.5] {
        scene.set_time(time);
        assert_near(posed(&scene)[0], [0.0, 0.0, 2.0 * time]);
    }
}

#[test]
fn a_child_that_the_scene_lists_too_stays_under_its_parent() {
    let mut gltf = with(
        "",
        "nodes",
        json!([{ "mesh": 0, "translation": [0, 0, -1] }, { "children": [0], "translation": [0, 0, 1] }]),
    );
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_drawn(gltf.load().unwrap(), "");
}

#[test]
fn a_cone_is_kept_within_a_right_angle() {
    let spot = json!({ "type": "spot", "spot": { "innerConeAngle": 3, "outerConeAngle": 2 } });
    let mut gltf = with("", "extensions", json!({ "KHR_lights_punctual": { "lights": [spot] } }));
    gltf.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    let SpotLight { inner_angle, outer_angle, .. } = only(&gltf.load().unwrap());
    assert_eq!([inner_angle, outer_angle], [std::f32::consts::FRAC_PI_2; 2]);
}

#[test]
fn a_container_may_miscount_and_its_text_may_be_in_a_legacy_encoding() {
    let glb = with("/nodes/0", "name", json!("W~rfel")).glb();
    let with_length = |length: usize| [&glb[..8], &(length as u32).to_le_bytes(), &glb[12..]].concat();
    let latin_1 = glb.iter().map(|&byte| if byte == b'~' { 0xfc } else { byte }).collect();
    let trailing = [&glb[..], b"\x04\0\0\0ACMEmore"].concat();
    for bytes in [with_length(5), with_length(glb.len() - 8), with_length(glb.len() + 8), latin_1, trailing] {
        assert_drawn(load(&[("a.vrm", &bytes)]).unwrap(), "");
    }
    let padded = sound().text(&data_uri(&sound().buffer)) + "\0\0";
    assert_drawn(load(&[("a.gltf", padded.as_bytes())]).unwrap(), "");
}

#[test]
fn a_model_with_nothing_to_draw_says_why() {
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    let mut meshless = with("", "meshes", json!([]));
    meshless.json["nodes"] = json!([{}]);
    for (gltf, why) in [
        (meshless, "the file has no mesh"),
        (with("/scenes/0", "nodes", json!([])), "no node of this scene has a mesh"),
        (with(PRIMITIVE, "attributes", json!({})), "its meshes have no triangle"),
        (with("/nodes/0", "extensions", hidden), "its meshes are all hidden"),
    ] {
        let scene = gltf.load().unwrap();
        let expected = format!("it has nothing to draw: {why}");
        assert!(matches!(&scene.warnings[..], [only] if only.contains(&expected)), "{:?}", scene.warnings);
    }
}
