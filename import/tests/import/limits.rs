//! The memory budget, the folder restriction, and fuzzing: no damage to a model causes a panic.

use std::{fs, io::Cursor, path::Path};

use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};
use specula_import::{Error, Options, Scene};

use crate::support::*;

const TOO_MUCH: &str = "past the limit of";

fn showing(image: &[u8]) -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    let view = gltf.view(image);
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }), json!({ "bufferView": view }));
    gltf
}

fn jpeg() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_fn(32, 32, |x, y| [x as u8 * 8, y as u8 * 8, 0].into())
        .write_to(&mut bytes, ImageFormat::Jpeg)
        .unwrap();
    bytes.into_inner()
}

fn load_within(gltf: &Gltf, memory: u64) -> Result<Scene, Error> {
    load_with(&[("model.glb", &gltf.glb())], &Options { memory: Some(memory), ..Options::default() })
}

#[test]
fn a_count_with_no_data_behind_it_is_refused() {
    let endless = |kind| json!({ "componentType": U32, "count": 1u64 << 40, "type": kind });
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 1 } } });
    let clip = json!([{
        "samplers": [{ "input": 2, "output": 1 }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "scale" } }],
    }]);
    for (place, key, value, things) in [
        ("/meshes/0/primitives/0/attributes", "POSITION", json!(1), "vertices"),
        ("/meshes/0/primitives/0", "indices", json!(2), "indices"),
        ("/nodes/0", "extensions", instancing, "instances"),
        ("", "animations", clip, "keys"),
    ] {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.push("accessors", endless("VEC3"));
        gltf.push("accessors", endless("SCALAR"));
        gltf.json.pointer_mut(place).unwrap()[key] = value;
        assert_refused(gltf.load(), &format!("1099511627776 {things} go {TOO_MUCH} 1024 MiB"));
    }
}

#[test]
fn data_that_is_used_many_times_is_paid_for_each_time() {
    let mut gltf = Gltf::new(&[[0.0; 3]; 3000]);
    assert!(load_within(&gltf, 1 << 20).is_ok());
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 8].into();
    assert_refused(load_within(&gltf, 1 << 20), TOO_MUCH);
}

#[test]
fn an_image_is_refused_by_the_size_that_it_claims() {
    let mut bytes = jpeg();
    let size = 5 + bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[size..size + 4].copy_from_slice(&[0x10, 0, 0x10, 0]);
    assert_refused(load_within(&showing(&bytes), 32 << 20), "16777216 texels go past the limit of 32 MiB");
    bytes[size] = 0x80;
    assert_warned(showing(&bytes).load(), "4096 x 32768, and the limit is 16384");
}

#[test]
fn a_jpeg_that_is_cut_off_is_not_filled_in() {
    let bytes = jpeg();
    assert!(showing(&[&bytes[..], b"a camera's notes"].concat()).load().is_ok());
    assert_warned(showing(&bytes[..bytes.len() - 20]).load(), "image 0 is left out: it is cut off");
}

#[test]
fn a_panorama_is_checked_as_any_image_is() {
    let sky = |bytes: &[u8]| load(&[("a.toml", b"environment.image = 'sky'"), ("sky", bytes)]);
    let whole = jpeg();
    assert!(sky(&whole).is_ok());
    assert_refused(sky(&whole[..whole.len() - 20]), "it is cut off");
    let claiming = |size| format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n");
    assert_refused(sky(claiming("-Y 2 +X 20000").as_bytes()), "the limit is 16384");
    assert_refused(sky(claiming("-Y 16384 +X 16384").as_bytes()), TOO_MUCH);
}

#[test]
#[cfg(all(feature = "draco", feature = "ktx2", feature = "meshopt"))]
fn a_codec_is_held_to_the_limits_too() {
    let mut gltf = Gltf::read("ring-meshopt-khr.glb");
    gltf.json["bufferViews"][1]["extensions"]["KHR_meshopt_compression"]["count"] = (1u64 << 40).into();
    assert_refused(gltf.load(), TOO_MUCH);

    let mut gltf = Gltf::read("ring-draco.glb");
    let indices = gltf.primitive()["indices"].as_u64().unwrap() as usize;
    gltf.json["accessors"][indices]["count"] = (1u64 << 40).into();
    assert_refused(gltf.load(), TOO_MUCH);
    gltf.json["accessors"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|accessor| accessor["count"] = 1.into());
    assert_refused(gltf.load(), "80 faces, over the caller's ceiling");

    // The width, and the size of the first level once zstd has unpacked it.
    let claiming = |place: usize| {
        let mut bytes = fs::read(sample("tiles-uastc-zstd.ktx2")).unwrap();
        bytes[place] = 0x70;
        showing(&bytes).load()
    };
    assert_warned(claiming(21), "limit is 16384");
    assert_refused(claiming(101), TOO_MUCH);
}

#[test]
fn a_uri_stays_in_the_model_s_folder_unless_that_is_allowed() {
    let (gltf, folder) = (Gltf::new(&TRIANGLE), tempfile::tempdir().unwrap());
    let (outside, model) = (folder.path().join("a.bin"), folder.path().join("model/a.gltf"));
    fs::create_dir(model.parent().unwrap()).unwrap();
    fs::write(&outside, &gltf.buffer).unwrap();
    let mut uris = vec!["../a.bin", "%2e%2e%2fa.bin", "..\\a.bin", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, model.with_file_name("link.bin")).unwrap();
        uris.push("link.bin");
    }
    let open = Options { outside_files: true, ..Options::default() };
    let scene = |keys| {
        Scene::parse(
            &format!("[[object]]\nmodel = 'model/a.gltf'\n{keys}"),
            &folder.path().join("a.toml"),
            1.0,
        )
    };
    for uri in uris {
        fs::write(&model, gltf.text(uri)).unwrap();
        assert_refused(Scene::load(&model, 1.0), "outside the model's folder");
        assert_refused(scene(""), "outside the model's folder");
        assert!(
            Scene::load_with(&model, 1.0, &open).is_ok() && scene("outside_files = true").is_ok(),
            "{uri}"
        );
    }
    for (uri, cause) in [
        ("acme://a.bin", "network"),
        ("//a.bin", "network"),
        ("%5c%5ca.bin", "network"),
        ("..", "not a file"),
    ] {
        fs::write(&model, gltf.text(uri)).unwrap();
        assert_refused(Scene::load_with(&model, 1.0, &open), cause);
    }
}

/// A xorshift generator, so that a failure comes again.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % end
    }

    fn damage_bytes(&mut self, bytes: &mut [u8]) {
        for _ in 0..=self.below(3) {
            let place = self.below(bytes.len());
            bytes[place] = [0, 1, 0x7f, 0xff, self.below(256) as u8, bytes[place] ^ 1][self.below(6)];
        }
    }

    fn damage_json(&mut self, json: &mut Value) {
        let mut places = Vec::new();
        pointers(json, "", &mut places);
        let other = json.pointer(&places[self.below(places.len())]).unwrap().clone();
        let place = &places[self.below(places.len())];
        let values = [
            json!(self.below(8)),
            json!(self.below(64)),
            json!(5120 + self.below(7)),
            json!(1u64 << self.below(64)),
            json!(u32::MAX),
            json!(u64::MAX),
            json!(-1),
            json!(1e39),
            json!([]),
            json!({}),
            json!("MAT4"),
            other,
        ];
        let (holder, key) = place.rsplit_once('/').unwrap();
        match (values.get(self.below(values.len() + 2)), json.pointer_mut(holder).unwrap()) {
            (None, Value::Object(object)) => drop(object.remove(key)),
            (value, _) => *json.pointer_mut(place).unwrap() = value.cloned().unwrap_or_default(),
        }
    }
}

fn pointers(value: &Value, place: &str, all: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, value)| (index.to_string(), value));
    for (key, value) in members.chain(items) {
        all.push(format!("{place}/{key}"));
        pointers(value, &format!("{place}/{key}"), all);
    }
}

/// A model with the features that the ring models lack.
fn everything_else() -> Gltf {
    let mut gltf = showing(&png([9; 4]));
    gltf.indices(U8, &[0u8, 1, 2]);
    gltf.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3])["sparse"] = json!({ "count": 1, "indices": { "bufferView": 2, "componentType": U8 }, "values": { "bufferView": 0 } });
    gltf.attribute("TEXCOORD_0", F32, &TRIANGLE.map(|[x, y, _]| [x, y]));
    gltf.primitive()["mode"] = 5.into();
    let texture = json!({ "index": 0, "texCoord": 0 });
    gltf.json["materials"][0] = json!({
        "normalTexture": texture,
        "extensions": { "KHR_materials_pbrSpecularGlossiness": { "specularGlossinessTexture": texture } },
    });
    gltf.json["textures"][0]["sampler"] = 0.into();
    gltf.json["samplers"] = json!([{ "wrapS": 33071, "magFilter": 9728 }]);
    gltf.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    gltf.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 9, "spot": {} }] } });
    gltf.json["nodes"] = json!([{ "camera": 0, "children": [1], "translation": [0, 0, 5] }, { "mesh": 0 }]);
    gltf.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/materials/0/alphaCutoff" } });
    let clip = gltf.clip("clip", &[0.0, 1.0], &[(1, "scale", &[1.0; 6]), (1, "weights", &[0.0, 1.0])]);
    clip["channels"][1]["target"] = json!({ "path": "pointer", "extensions": pointer });
    gltf.json["nodes"][1]["matrix"] =
        json!(glam::Mat4::from_translation([0.0, 0.0, -5.0].into()).to_cols_array());
    gltf.json["nodes"][1]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    gltf
}

/// `SPECULA_MUTATIONS` sets a number of rounds, for a longer search.
#[test]
fn no_damage_makes_a_panic() {
    let rounds = std::env::var("SPECULA_MUTATIONS").map_or(1500, |rounds| rounds.parse().unwrap());
    let rings = ["quantized", "draco", "meshopt-ext", "meshopt-khr"]
        .map(|name| Gltf::read(&format!("ring-{name}.glb")));
    let images = ["tiles.webp", "tiles-lossy.webp", "tiles-etc1s.ktx2", "tiles-uastc-zstd.ktx2"]
        .map(|name| fs::read(sample(name)).unwrap());
    let images = images.into_iter().chain([jpeg()]).map(|image| showing(&image));
    let sound: Vec<_> = rings.into_iter().chain(images).chain(vec![everything_else(); 3]).collect();
    let folder = tempfile::tempdir().unwrap();
    let path: &Path = &folder.path().join("model.glb");
    let options = Options { memory: Some(4 << 20), ..Options::default() };
    let mut loaded = 0;
    for round in 1..=rounds {
        let mut random = Random((round as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut gltf = sound[random.below(sound.len())].clone();
        let kind = random.below(8);
        match kind {
            0 => {}
            1..4 => random.damage_bytes(&mut gltf.buffer),
            _ => (0..=random.below(2)).for_each(|_| random.damage_json(&mut gltf.json)),
        }
        let mut glb = gltf.glb();
        if kind == 0 {
            random.damage_bytes(&mut glb[..40]);
        }
        fs::write(path, glb).unwrap();
        let load = || Scene::load_with(path, 1.0, &options).map(|mut scene| scene.set_time(0.7)).is_ok();
        loaded += usize::from(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(load))
                .unwrap_or_else(|_| panic!("in round {round}")),
        );
    }
    assert!((rounds / 20..rounds * 9 / 10).contains(&loaded), "{loaded} of {rounds} were read");
}
