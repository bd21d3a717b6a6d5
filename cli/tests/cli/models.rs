//! The flags for a model that is shown alone.

use std::fs;

use crate::support::Folder;

/// A red triangle, whose buffer lies outside its folder. Its variant is green, its camera looks away from it,
/// and its second scene is empty.
const MODEL: &str = r#"{
    "asset": { "version": "2.0" },
    "scenes": [{ "nodes": [0, 1] }, { "name": "Void" }],
    "nodes": [{ "mesh": 0 }, { "name": "Away", "camera": 0, "translation": [0, 0, -9] }],
    "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.1, "znear": 0.1 } }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0,
        "extensions": { "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } } }] }],
    "materials": [
        { "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] }, "extensions": { "KHR_materials_unlit": {} } },
        { "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1] }, "extensions": { "KHR_materials_unlit": {} } }],
    "extensions": { "KHR_materials_variants": { "variants": [{ "name": "Moss" }] } },
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "buffers": [{ "uri": "../a.bin", "byteLength": 36 }]
}"#;

#[test]
fn each_flag_reaches_the_model() {
    let folder = Folder::with(&[("a.toml", "")]);
    fs::create_dir(folder.path("m")).unwrap();
    fs::write(folder.path("m/a.gltf"), MODEL).unwrap();
    let corners = [-1f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    fs::write(folder.path("a.bin"), corners.as_flattened()).unwrap();
    image::RgbImage::from_pixel(2, 1, [0, 0, 255].into()).save(folder.path("blue.png")).unwrap();

    let render = "render m/a.gltf -o a.png --size 16x16 --outside-files";
    let middle = |flags| {
        folder.succeed(&format!("{render} {flags}"));
        image::open(folder.path("a.png")).unwrap().into_rgb8()[(8, 8)].0
    };
    assert_eq!(middle("--variant Moss --memory 1"), [0, 255, 0]);
    assert!(matches!(middle("--camera Away --environment blue.png"), [0, 0, 200..=255]));
    assert!(folder.succeed(&format!("{render} --scene Void")).stderr.contains("nothing to draw"));

    fs::write(
        folder.path("m/big.gltf"),
        MODEL.replace(r#""bufferView": 0, "#, "").replace(": 3,", ": 30000,"),
    )
    .unwrap();
    for (arguments, cause) in [
        ("render m/a.gltf -o a.png", "`--outside-files`"),
        ("render m/big.gltf -o a.png --outside-files --memory 1", "limit of 1 MiB"),
        (&format!("{render} --clip Run"), "no clip `Run`"),
        ("render a.toml -o a.png --clip 0", "with its own keys"),
        ("render showcase -o a.png --variant 0", "has no model"),
    ] {
        let run = folder.run(arguments, &[]);
        assert!(run.status == Some(1) && run.stderr.contains(cause), "{arguments}: {}", run.stderr);
    }
}
