//! glTF's materials, textures and samplers.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use specula_ecs::{ColorSpace, Filter, Material, MipFilter, Sampling, Wrap};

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
        "extensions": {
            "KHR_materials_transmission": { "transmissionTexture": texture },
            "KHR_materials_specular": { "specularTexture": texture, "specularColorTexture": texture },
            "KHR_materials_clearcoat": {
                "clearcoatTexture": texture, "clearcoatRoughnessTexture": texture, "clearcoatNormalTexture": texture,
            },
            "KHR_materials_sheen": { "sheenColorTexture": texture, "sheenRoughnessTexture": texture },
            "KHR_materials_iridescence": { "iridescenceTexture": texture, "iridescenceThicknessTexture": texture },
            "KHR_materials_anisotropy": { "anisotropyTexture": texture },
            "KHR_materials_diffuse_transmission": {
                "diffuseTransmissionTexture": texture, "diffuseTransmissionColorTexture": texture,
            },
            "KHR_materials_volume": { "thicknessTexture": texture },
        },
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
        let handles = material(&scene).textures().map(|texture| texture.unwrap().image);
        let images = handles.map(|handle| scene.assets.get(handle).unwrap());
        let spaces =
            std::array::from_fn(|slot| if [0, 4, 7, 11, 17].contains(&slot) { Srgb } else { Linear });
        assert_eq!(images.map(|image| image.space()), spaces);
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
    assert_eq!(sampling(&gltf), Sampling::default());
    gltf.json["samplers"] = json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]);
    gltf.json["textures"][0]["sampler"] = 0.into();
    assert_eq!(
        sampling(&gltf),
        Sampling { wrap: [Wrap::Clamp, Wrap::Mirror], magnify: Filter::Nearest, ..Sampling::default() }
    );
    for (code, minify, mips) in [
        (9728, Filter::Nearest, MipFilter::None),
        (9729, Filter::Linear, MipFilter::None),
        (9984, Filter::Nearest, MipFilter::Nearest),
        (9985, Filter::Linear, MipFilter::Nearest),
        (9986, Filter::Nearest, MipFilter::Linear),
        (9987, Filter::Linear, MipFilter::Linear),
    ] {
        gltf.json["samplers"] = json!([{ "minFilter": code }]);
        assert_eq!(sampling(&gltf), Sampling { minify, mips, ..Sampling::default() });
    }
}

#[test]
fn blending_and_the_factors_of_each_layer_are_read() {
    let gltf = model(json!({
        "alphaMode": "BLEND", "alphaCutoff": 0.7,
        "extensions": {
            "KHR_materials_transmission": { "transmissionFactor": 0.75 },
            "KHR_materials_ior": { "ior": 1.25 },
            "KHR_materials_specular": { "specularFactor": 0.1, "specularColorFactor": [2, 3, 4] },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 0.2, "clearcoatRoughnessFactor": 0.3, "clearcoatNormalTexture": { "index": 0, "scale": 5 },
            },
            "KHR_materials_sheen": { "sheenColorFactor": [0.4, 0.5, 0.6], "sheenRoughnessFactor": 0.8 },
        },
    }));
    let Material { blended, alpha_cutoff, transmission, ior, specular, clearcoat, sheen, .. } =
        material(&gltf.load().unwrap());
    assert_eq!((blended, alpha_cutoff, transmission, ior), (true, None, 0.75, 1.25));
    assert_eq!((specular.strength, specular.color.into()), (0.1, [2.0, 3.0, 4.0]));
    assert_eq!((clearcoat.strength, clearcoat.roughness, clearcoat.normal_scale), (0.2, 0.3, 5.0));
    assert_eq!((sheen.color.into(), sheen.roughness), ([0.4, 0.5, 0.6], 0.8));
}

#[test]
fn the_factors_of_volumes_films_anisotropy_and_diffuse_transmission_are_read() {
    let gltf = model(json!({ "extensions": {
        "KHR_materials_volume": { "thicknessFactor": 2, "attenuationColor": [1, 0.5, 0.25], "attenuationDistance": 4 },
        "KHR_materials_dispersion": { "dispersion": 0.5 },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.1, "iridescenceIor": 1.8, "iridescenceThicknessMinimum": 20, "iridescenceThicknessMaximum": 30,
        },
        "KHR_materials_anisotropy": { "anisotropyStrength": 0.6, "anisotropyRotation": 1.5 },
        "KHR_materials_diffuse_transmission": { "diffuseTransmissionFactor": 0.3, "diffuseTransmissionColorFactor": [0, 1, 0] },
    } }));
    let Material { volume, dispersion, iridescence: film, anisotropy, diffuse_transmission: diffuse, .. } =
        material(&gltf.load().unwrap());
    assert_eq!((volume.thickness, dispersion), (2.0, 0.5));
    assert_near((-8.0 * volume.absorption()).exp(), [1.0, 0.25, 0.0625]);
    assert_eq!((film.strength, film.ior, film.min_thickness, film.thickness), (0.1, 1.8, 20.0, 30.0));
    assert_eq!((anisotropy.strength, anisotropy.rotation), (0.6, 1.5));
    assert_eq!((diffuse.strength, diffuse.color), (0.3, Vec3::Y));
}

#[test]
fn a_material_reads_any_three_sets_of_coordinates() {
    let on = |set: u8| json!({ "index": 0, "texCoord": set });
    for sets in [[0, 1, 2], [1, 0, 3], [3, 0, 1], [1, 2, 0], [3, 2, 1]] {
        let mut gltf = model(json!({
            "normalTexture": on(sets[0]), "emissiveTexture": on(sets[1]), "occlusionTexture": on(sets[2]),
            "extensions": { "KHR_materials_sheen": { "sheenColorTexture": on(4) } },
        }));
        (0..5u8).for_each(|set| _ = gltf.attribute(&format!("TEXCOORD_{set}"), U8, &[[set; 2]; 3]));
        let (scene, vertex) = (gltf.load().unwrap(), gltf.mesh().vertices()[0]);
        let found = material(&scene);
        let read = [found.normal_texture, found.emissive_texture, found.occlusion_texture]
            .map(|texture| vertex.uv_set(texture.unwrap().uv_set()).x);
        assert_eq!(read, sets.map(f32::from));
        assert!(found.sheen.color_texture.is_none() && scene.warnings[0].contains("TEXCOORD_4"));
    }
}

#[test]
fn specular_and_glossiness_become_metalness_and_roughness() {
    let old = |keys| {
        model(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": keys } })).load().unwrap()
    };
    for (diffuse, specular, color, metallic) in [
        ([0.8, 0.2, 0.1], [0.0; 3], [0.8, 0.2, 0.1], 0.0),
        ([0.8, 0.2, 0.1], [0.04; 3], [0.8, 0.2, 0.1], 0.0),
        ([0.0; 3], [1.0, 0.7, 0.3], [1.0, 0.7, 0.3], 1.0),
        // Half of a grey metal reflects 0.02 + 0.25, and scatters 0.24 of the 0.73 that is left.
        ([0.24 / 0.73; 3], [0.27; 3], [0.5; 3], 0.5),
    ] {
        let diffuse = [diffuse[0], diffuse[1], diffuse[2], 0.5];
        let found = material(&old(
            json!({ "diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.75 }),
        ));
        assert_near(found.color, color);
        assert_near([found.metallic, found.roughness, found.alpha], [metallic, 0.25, 0.5]);
    }
    // The image's colour is too dark for a metal, and its alpha is the glossiness.
    let scene = old(json!({ "diffuseTexture": { "index": 0 }, "specularGlossinessTexture": { "index": 0 } }));
    let Material { color_texture, metallic_roughness_texture, .. } = material(&scene);
    let texels = [color_texture, metallic_roughness_texture]
        .map(|texture| scene.assets.get(texture.unwrap().image).unwrap().texels());
    assert_eq!(texels, [TEXEL, [255, 215, 0, 255]]);
}

#[test]
fn a_specular_colour_below_a_dielectric_s_is_kept() {
    let old = |keys| json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": keys } });
    for (f0, strength) in [([0.0; 3], 0.0), ([0.01, 0.005, 0.0], 0.5), ([0.03; 3], 1.0)] {
        let found = material(&model(old(json!({ "specularFactor": f0 }))).load().unwrap()).specular;
        assert_near(found.color * found.strength * 4.0, Vec3::from(f0) * 100.0);
        assert_eq!(found.strength, strength);
    }
    for (texel, strength) in [([0, 0, 0, 255], Some(0)), ([56, 56, 56, 255], None)] {
        let mut gltf = Gltf::new(&TRIANGLE);
        let keys = json!({ "specularGlossinessTexture": { "index": 0 } });
        gltf.material(old(keys), json!({ "uri": data_uri(&png(texel)) }));
        let scene = gltf.load().unwrap();
        let texture = material(&scene).specular.strength_texture;
        assert_eq!(texture.map(|texture| scene.assets.get(texture.image).unwrap().texels()[3]), strength);
        assert_eq!(material(&scene).has_layers(), strength.is_some());
    }
}

#[test]
fn anisotropy_and_a_clearcoat_s_normal_map_get_tangents() {
    for (extensions, expected) in [
        (json!({}), false),
        (json!({ "KHR_materials_anisotropy": { "anisotropyStrength": 1 } }), true),
        (json!({ "KHR_materials_clearcoat": { "clearcoatNormalTexture": { "index": 0 } } }), true),
    ] {
        let mut gltf = model(json!({ "extensions": extensions }));
        gltf.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
        gltf.attribute("TEXCOORD_0", U8, &[[0u8, 0], [1, 0], [0, 1]]);
        assert_eq!(gltf.mesh().vertices()[0].tangent[3] != 0.0, expected);
    }
}
