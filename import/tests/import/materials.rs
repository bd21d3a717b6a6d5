//! glTF's materials, textures and samplers.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use specula_ecs::{ColorSpace, Filter, Material, Sampling, Wrap};

use crate::support::*;

const TEXEL: [u8; 4] = [10, 20, 30, 40];

fn model(material: Value) -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.material(material, json!({ "uri": data_uri(&png(TEXEL)) }));
    gltf
}

fn in_every_slot(texture: Value) -> Value {
    json!({
        "pbrMetallicRoughness": { "baseColorTexture": texture, "metallicRoughnessTexture": texture },
        "normalTexture": texture, "occlusionTexture": texture, "emissiveTexture": texture,
    })
}

#[test]
fn the_default_is_a_rough_white_metal() {
    for gltf in [Gltf::new(&TRIANGLE), model(json!({ "alphaCutoff": 0.3 }))] {
        assert_eq!(material(&gltf.load().unwrap()), Material::metal(Vec3::ONE, 1.0));
    }
}

#[test]
fn every_factor_is_read() {
    let gltf = model(json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6 },
        "normalTexture": { "index": 0, "scale": 2 },
        "occlusionTexture": { "index": 0, "strength": 0.25 },
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.7, "doubleSided": true,
        "extensions": { "KHR_materials_unlit": {}, "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    }));
    let found = material(&gltf.load().unwrap());
    assert_eq!((found.color.into(), found.emissive.into()), ([0.1, 0.2, 0.3], [4.0, 2.0, 0.0]));
    assert_eq!(
        (found.alpha, found.alpha_cutoff, found.metallic, found.roughness),
        (0.4, Some(0.7), 0.5, 0.6)
    );
    assert_eq!((found.normal_scale, found.occlusion_strength), (2.0, 0.25));
    assert!(found.unlit && found.double_sided);
}

#[test]
fn an_image_from_anywhere_is_loaded_once_for_colour_and_once_for_data() {
    use ColorSpace::{Linear, Srgb};
    let mut gltf = model(in_every_slot(json!({ "index": 0 })));
    let embedded = json!({ "bufferView": gltf.view(&png(TEXEL)), "mimeType": "image/png" });
    for image in [gltf.json["images"][0].clone(), embedded, json!({ "uri": "a%20b.png" })] {
        gltf.json["images"][0] = image;
        let scene = load(&[("model.glb", &gltf.glb()), ("a b.png", &png(TEXEL))]).unwrap();
        let handles =
            material(&scene).textures().first_chunk::<5>().unwrap().map(|texture| texture.unwrap().image);
        let images = handles.map(|handle| scene.assets.get(handle).unwrap());
        assert_eq!(images.map(|image| image.space()), [Srgb, Linear, Linear, Linear, Srgb]);
        assert!(images.iter().all(|image| image.texels() == TEXEL));
        assert!(handles[0] == handles[4] && handles[1] == handles[3]);
    }
}

#[test]
fn a_texture_transform_scales_turns_and_shifts_in_every_slot() {
    let transform = json!({ "offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1 });
    let gltf =
        model(in_every_slot(json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } })));
    for texture in material(&gltf.load().unwrap()).textures().map(Option::unwrap) {
        assert_near(texture.transform.transform_point2(Vec2::ONE).extend(0.0), [13.0, 18.0, 0.0]);
        assert!(texture.second_uv);
    }
}

#[test]
fn a_sampler_gives_the_wrapping_and_the_filter() {
    let mut gltf = model(json!({ "emissiveTexture": { "index": 0 } }));
    let sampling = |gltf: &Gltf| material(&gltf.load().unwrap()).emissive_texture.unwrap().sampling;
    assert_eq!(sampling(&gltf), Sampling { wrap: [Wrap::Repeat; 2], magnify: Filter::Linear });
    gltf.json["samplers"] = json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]);
    gltf.json["textures"][0]["sampler"] = 0.into();
    assert_eq!(sampling(&gltf), Sampling { wrap: [Wrap::Clamp, Wrap::Mirror], magnify: Filter::Nearest });
}
