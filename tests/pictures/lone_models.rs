//! A model that is shown alone: its studio, and its colours.

use std::{collections::HashMap, path::PathBuf};

use specula::import::Options;

use crate::kit::*;

/// A square around the origin that faces +Z for each material, 3 m apart along X.
fn squares(materials: &[String]) -> Scene {
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..materials.len()).map(item)).join(",");
    let text = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{}], "meshes": [{}], "materials": [{}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 48 }}], "buffers": [{{ "uri": "a.bin", "byteLength": 48 }}] }}"#,
        list(&|n| format!(r#"{{ "mesh": {n}, "translation": [{}, 0, 0] }}"#, 3 * n)),
        list(&|n| format!(
            r#"{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "mode": 5, "material": {n} }}] }}"#
        )),
        materials.join(","),
    );
    let corners = [[-1f32, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    let buffer = corners.as_flattened().iter().flat_map(|float| float.to_le_bytes()).collect();
    let files = HashMap::from([(PathBuf::from("a.gltf"), text.into_bytes()), ("a.bin".into(), buffer)]);
    Scene::load_with("a.gltf", 16.0 / 9.0, &Options::default().with_reader(files)).unwrap()
}

fn colored(color: Vec3, more: &str) -> String {
    format!(
        r#"{{ "pbrMetallicRoughness": {{ "baseColorFactor": {}, "metallicFactor": 0 }} {more} }}"#,
        color.extend(1.0)
    )
}

#[test]
fn unlit_colours_come_out_as_authored_beside_lit_ones() {
    let colors = [[20; 3], [255, 128, 0], [255; 3]].map(|bytes| Vec3::from(bytes.map(from_srgb)));
    let unlit = colors.map(|color| colored(color, r#", "extensions": { "KHR_materials_unlit": {} }"#));
    let mut scene = squares(&[&unlit[..], &[colored(WHITE, "")]].concat());
    let matt = Material { roughness: 1.0, ..Material::default() };
    place(&mut scene, Mesh::sphere(), matt, Transform::at(9.0, 0.0, 1.0).scaled([1.5; 3]));
    let picture = draw(&scene);
    for (x, color) in [0.0, 3.0, 6.0].into_iter().zip(colors) {
        assert_near(picture.at([x, 0.0, 0.0]), color, 0.002 * color.x);
    }
    scene.settings.post.antialias = false;
    assert!(radiances(&draw(&scene)).all(|color| color.x <= 1.0), "white paint clips");
    assert!(picture.at([9.0, 0.5, 1.5]).x > 0.7, "white paint is dim");
}

#[test]
fn dark_colours_keep_their_brightness_and_saturation() {
    let mut scene = squares(&[colored(Vec3::new(0.03, 0.015, 0.005), "")]);
    let shown = draw(&scene).at(Vec3::ZERO);
    scene.settings.post = Post::PLAIN;
    assert_near(shown, draw(&scene).at(Vec3::ZERO), 1e-4);
}

#[test]
fn chrome_shows_soft_boxes_before_a_plain_backdrop() {
    let mut scene = squares(&[colored(WHITE, "")]);
    scene.models.remove(0).despawn(&mut scene.world);
    scene.settings.post = Post::PLAIN;
    assert!(radiances(&draw(&scene)).all(|backdrop| (0.15..0.3).contains(&backdrop.x)));
    place(&mut scene, Mesh::sphere(), Material::chrome(), Transform::IDENTITY.scaled([2.0; 3]));
    let bright = radiances(&draw(&scene)).filter(|radiance| radiance.x > 1.5).count();
    assert!((200..1500).contains(&bright), "{bright} pixels show a soft box");
}
