//! A compressed mesh or image decodes to match its uncompressed original. `models/README.md` says how each was made.

use glam::{Vec2, Vec4};
use serde_json::json;
use specula_ecs::{Handle, Mesh};
use specula_import::Scene;

use crate::support::*;

const TILE_COLORS: [[u8; 4]; 4] =
    [[220, 40, 40, 255], [40, 200, 60, 255], [30, 60, 220, 128], [240, 220, 90, 255]];

/// The mesh's triangles. A corner has its position in mid-animation, its normal, its UV and its colour.
fn triangles(mut scene: Scene) -> Vec<[[Vec4; 4]; 3]> {
    assert_eq!(scene.warnings, [""; 0]);
    scene.set_time(0.5);
    let positions = posed(&scene);
    let mesh = scene.assets.get(only::<Handle<Mesh>>(&scene)).unwrap();
    let map = material(&scene).color_texture.unwrap().transform;
    let corner = |index: u32| {
        let vertex = mesh.vertices()[index as usize];
        let Vec2 { x: u, y: v } = map.transform_point2(vertex.uv[0]);
        [
            positions[index as usize].extend(0.0),
            vertex.normal.extend(0.0),
            Vec4::new(u, v, 0.0, 0.0),
            vertex.color.into(),
        ]
    };
    mesh.triangles().iter().map(|triangle| triangle.map(corner)).collect()
}

/// Compares a compressed mesh with `ring.gltf`. Without the codec's cargo feature, expects an error that names it.
#[track_caller]
fn assert_decodes_to_ring_mesh(name: &str, feature: &str, enabled: bool) {
    let compressed = Scene::load(sample(name), 1.0);
    if !enabled {
        assert_refused(compressed, &format!("needs the cargo feature `{feature}`"));
        return;
    }
    let (original, compressed) =
        (triangles(Scene::load(sample("ring.gltf"), 1.0).unwrap()), triangles(compressed.unwrap()));
    assert_eq!((original.len(), compressed.len()), (80, 80));
    for triangle in original {
        let near = |a: &[Vec4; 4], b: &[Vec4; 4]| a.iter().zip(b).all(|(a, &b)| a.abs_diff_eq(b, 0.02));
        let same_triangle = |other: &[_; 3]| {
            (0..3)
                .any(|rotation| (0..3).all(|corner| near(&triangle[corner], &other[(corner + rotation) % 3])))
        };
        assert!(compressed.iter().any(same_triangle), "{name} lacks {triangle:?}");
    }
}

/// Compares a compressed image's four quadrants with `TILE_COLORS`, or expects the error for a missing feature.
#[track_caller]
fn assert_decodes_to_tile_image(name: &str, extension: &str, feature: &str, enabled: bool, tolerance: u8) {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.material(
        json!({ "emissiveTexture": { "index": 0 } }),
        json!({ "uri": data_uri(&std::fs::read(sample(name)).unwrap()) }),
    );
    gltf.json["textures"] = json!([{ "extensions": { extension: { "source": 0 } } }]);
    gltf.json["extensionsRequired"] = json!([extension]);
    if !enabled {
        assert_refused(gltf.load(), &format!("needs the cargo feature `{feature}`"));
        return;
    }
    let scene = gltf.load().unwrap();
    let image = scene.assets.get(material(&scene).emissive_texture.unwrap().image).unwrap();
    assert_eq!(image.size().to_array(), [16, 8]);
    for ((x, y), tile) in [(3, 1), (12, 1), (3, 6), (12, 6)].into_iter().zip(TILE_COLORS) {
        let texel = image.texels().as_chunks::<4>().0[16 * y + x];
        assert!(
            texel.iter().zip(tile).all(|(a, b)| a.abs_diff(b) <= tolerance),
            "{name}: {texel:?} for {tile:?}"
        );
    }
}

#[test]
fn quantization() {
    assert_decodes_to_ring_mesh("ring-quantized.glb", "", true);
}

#[test]
fn draco() {
    assert_decodes_to_ring_mesh("ring-draco.glb", "draco", cfg!(feature = "draco"));
}

#[test]
fn meshopt_in_both_versions_with_every_filter() {
    for name in ["ring-meshopt-ext.glb", "ring-meshopt-khr.glb", "ring-transform.glb"] {
        assert_decodes_to_ring_mesh(name, "meshopt", cfg!(feature = "meshopt"));
    }
}

#[test]
fn webp() {
    for (name, tolerance) in [("tiles.webp", 0), ("tiles-lossy.webp", 6)] {
        assert_decodes_to_tile_image(name, "EXT_texture_webp", "webp", cfg!(feature = "webp"), tolerance);
    }
}

#[test]
fn ktx2() {
    for (name, tolerance) in [("tiles-etc1s.ktx2", 12), ("tiles-uastc.ktx2", 1), ("tiles-uastc-zstd.ktx2", 1)]
    {
        assert_decodes_to_tile_image(name, "KHR_texture_basisu", "ktx2", cfg!(feature = "ktx2"), tolerance);
    }
}

#[test]
fn an_optional_codec_gives_way_to_the_plain_image_only_without_its_feature() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }), json!({ "uri": data_uri(&png([0; 4])) }));
    let webp = gltf.push("images", json!({ "uri": data_uri(&std::fs::read(sample("tiles.webp")).unwrap()) }));
    gltf.json["textures"][0]["extensions"] = json!({ "EXT_texture_webp": { "source": webp } });
    gltf.json["extensionsUsed"] = json!(["EXT_texture_webp"]);
    let scene = gltf.load().unwrap();
    let width = scene.assets.get(material(&scene).emissive_texture.unwrap().image).unwrap().size().x;
    assert_eq!((width, scene.warnings.len()), if cfg!(feature = "webp") { (16, 0) } else { (1, 1) });
}
