//! A broken model gives an error that names the cause.

use serde_json::{Value, json};
use specula_ecs::{Assets, Image, Material, Mesh};
use specula_import::Model;

use crate::support::*;

/// Accessors and views 0, 1 and 2 are its positions, indices and normals.
fn sound() -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.indices(U16, &[0u16, 1, 2]);
    gltf.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
    gltf.material(json!({ "normalTexture": { "index": 0 } }), json!({ "uri": data_uri(&png([0; 4])) }));
    gltf
}

#[test]
fn a_bad_value_is_named() {
    let sparse = json!({ "count": 1, "indices": { "bufferView": 0, "byteOffset": 12, "componentType": U32 }, "values": { "bufferView": 0 } });
    let animation = |node, path| {
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        json!([{ "samplers": [{ "input": 1, "output": 1 }], "channels": [channel] }])
    };
    let cases: &[(&str, &str, Value, &str)] = &[
        ("", "extensionsRequired", json!(["ACME_glitter"]), "requires the extension ACME_glitter"),
        ("", "scenes", json!([]), "no scene"),
        ("", "scene", json!(4), "scene: Index out of bounds"),
        ("/asset", "version", json!("3.0"), "version 3.0"),
        ("/nodes/0", "children", json!([0]), "node 0 has two parents, or is its own ancestor"),
        ("/nodes/0", "children", json!([9]), "nodes[0].children[0]"),
        ("/nodes/0", "mesh", json!(1), "nodes[0].mesh"),
        ("/meshes/0/primitives/0", "mode", json!(9), "mode"),
        ("/meshes/0/primitives/0", "indices", json!(2), "accessor 2: indices must be"),
        ("/meshes/0/primitives/0/attributes", "POSITION", json!(9), "accessor 9, which does not exist"),
        ("/accessors/0", "type", json!("VEC2"), "accessor 0: positions must be VEC3"),
        ("/accessors/0", "count", json!(4), "accessor 0: its 4 elements do not fit buffer view 0"),
        ("/accessors/0", "count", json!(u64::MAX), "do not fit"),
        ("/accessors/0", "byteOffset", json!(4), "do not fit"),
        ("/accessors/0", "sparse", sparse, "a sparse index is out of range"),
        ("/accessors/1", "count", json!(2), "2 indices are not one or more whole triangles"),
        ("/accessors/1", "componentType", json!(I16), "accessor 1: indices must be"),
        ("/accessors/2", "count", json!(2), "NORMAL has 2 values for 3 positions"),
        ("/bufferViews/0", "byteStride", json!(4), "do not fit"),
        ("/bufferViews/0", "byteLength", json!(999), "buffer view 0 reaches past the end"),
        ("/materials/0/normalTexture", "index", json!(1), "normalTexture.index"),
        ("/materials/0/normalTexture", "texCoord", json!("a"), "materials[0].normalTexture.texCoord"),
        (
            "/materials/0",
            "extensions",
            json!({ "KHR_materials_ior": { "ior": "a" } }),
            "material 0: ior: invalid type",
        ),
        ("", "animations", animation(9, "scale"), "animations[0].channels[0].target.node"),
        ("", "animations", animation(0, "tint"), "animations[0].channels[0].target.path"),
        ("", "animations", animation(0, "scale"), "animation 0: channel 0"),
        ("/images/0", "uri", json!("lost.png"), "lost.png"),
        ("/images/0", "uri", json!("data:image/png;base64,@"), "image 0: its data URI is broken"),
        ("/images/0", "uri", json!(data_uri(&png([0; 4])[..40])), "image 0"),
    ];
    assert!(sound().load().is_ok());
    for (place, key, value, cause) in cases {
        let mut gltf = sound();
        gltf.json.pointer_mut(place).unwrap()[key] = value.clone();
        assert!(assert_refused(gltf.load(), cause).path.ends_with("model.glb"));
    }
}

#[test]
fn bad_geometry_is_named() {
    let mut gltf = sound();
    gltf.indices(U8, &[0u8, 1, 3]);
    assert_refused(gltf.load(), "mesh 0: index 3 is out of range for 3 vertices");
    assert_refused(Gltf::new(&[[f32::NAN; 3]; 3]).load(), "vertex 0 is not finite");
}

#[test]
fn a_file_that_is_cut_off_says_so() {
    let (gltf, glb) = (sound(), sound().glb());
    for length in (4..12).chain((12..glb.len()).step_by(13)) {
        assert_refused(load(&[("a.glb", &glb[..length])]), "cut off");
    }
    let text = gltf.text("a.bin");
    assert_refused(load(&[("a.gltf", &text.as_bytes()[..50])]), "EOF");
    assert_refused(
        load(&[("a.gltf", text.as_bytes()), ("a.bin", &gltf.buffer[..40])]),
        "cut off after 40 of 80",
    );
}

#[test]
fn a_header_may_not_claim_less_than_itself() {
    let mut glb = sound().glb();
    glb[8..12].copy_from_slice(&5u32.to_le_bytes());
    assert_refused(load(&[("a.glb", &glb)]), "a length of 5 bytes");
}

#[test]
fn a_missing_or_foreign_file_is_named() {
    assert_refused(load(&[("a.gltf", sound().text("lost.bin").as_bytes())]), "lost.bin");
    assert_refused(load(&[("a.glb", b"")]), "not glTF");
    assert_refused(load(&[("a.glb", &png([0; 4]))]), "not glTF");
    assert_refused(load(&[("a.glb", b"version https://git-lfs.github.com/spec/v1")]), "Git LFS");
    assert_refused(load(&[("a.obj", b"v 0 0 0")]), ".toml, .gltf or .glb");
}

#[test]
fn a_failure_adds_no_asset() {
    let (mut gltf, mut assets, folder) = (sound(), Assets::default(), tempfile::tempdir().unwrap());
    gltf.json["images"][0]["uri"] = "lost.png".into();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, gltf.glb()).unwrap();
    assert!(Model::load(path, &mut assets).is_err());
    let revisions = [
        assets.all::<Mesh>().revision(),
        assets.all::<Material>().revision(),
        assets.all::<Image>().revision(),
    ];
    assert_eq!(revisions, [0; 3]);
}
