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
    let cases: &[(&str, &str, Value, &str)] = &[
        ("", "extensionsRequired", json!(["ACME_glitter"]), "requires the extension ACME_glitter"),
        ("/asset", "version", json!("3.0"), "version 3.0"),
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
        ("/accessors/1", "componentType", json!(I16), "accessor 1: indices must be"),
        ("/bufferViews/0", "byteStride", json!(4), "do not fit"),
        ("/bufferViews/0", "byteOffset", json!(999), "buffer view 0 reaches past the end"),
        ("/materials/0/normalTexture", "texCoord", json!("a"), "materials[0].normalTexture.texCoord"),
        (
            "/materials/0",
            "extensions",
            json!({ "KHR_materials_ior": { "ior": "a" } }),
            "material 0: ior: invalid type",
        ),
    ];
    assert!(sound().load().is_ok());
    for (place, key, value, cause) in cases {
        let mut gltf = sound();
        gltf.json.pointer_mut(place).unwrap()[key] = value.clone();
        assert!(assert_refused(gltf.load(), cause).path.ends_with("model.glb"));
    }
}

#[test]
fn a_file_that_is_cut_off_says_so() {
    let (gltf, glb) = (sound(), sound().glb());
    for length in (4..12).chain((12..glb.len() - 3).step_by(13)) {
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
fn a_missing_or_foreign_file_is_named() {
    assert_refused(load(&[("a.gltf", sound().text("lost.bin").as_bytes())]), "lost.bin");
    assert_refused(load(&[("a.glb", b"")]), "not glTF");
    assert_refused(load(&[("a.glb", &png([0; 4]))]), "not glTF");
    assert_refused(load(&[("a.glb", b"version https://git-lfs.github.com/spec/v1")]), "Git LFS");
    assert_refused(load(&[("a.obj", b"v 0 0 0")]), ".toml, .gltf, .glb or .vrm");
}

#[test]
fn a_failure_adds_no_asset() {
    let (mut gltf, mut assets, folder) = (sound(), Assets::default(), tempfile::tempdir().unwrap());
    gltf.json["accessors"][0]["count"] = 4.into();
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
