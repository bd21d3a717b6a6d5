//! The scene-file keys of fog, ambient occlusion, depth of field and bloom.

use glam::Vec3;
use specula_ecs::*;

use crate::support::*;

#[test]
fn each_key_reaches_its_field() {
    let scene = parse(
        "fog = { color = [1, 2, 3], density = 4, height = -5, falloff = 6, lamp_glow = 2 }
         ambient_occlusion = { radius = 7, strength = 8 }
         post.dither = true
         post.bloom = { strength = 0.25, radius = 0.5 }
         post.depth_of_field = { focus = 9, range = 10, strength = 0.03 }",
    );
    let Settings { ambient_occlusion, post, .. } = scene.settings;
    let fog =
        Fog { color: Vec3::new(1.0, 2.0, 3.0), density: 4.0, height: -5.0, falloff: 6.0, lamp_glow: 2.0 };
    assert_eq!(only::<Fog>(&scene), fog);
    assert_eq!(ambient_occlusion, Some(AmbientOcclusion { radius: 7.0, strength: 8.0 }));
    assert!(post.dither);
    assert_eq!(post.bloom, Some(Bloom { strength: 0.25, radius: 0.5 }));
    assert_eq!(post.depth_of_field, Some(DepthOfField { focus: 9.0, range: 10.0, strength: 0.03 }));
}

#[test]
fn the_focus_is_on_what_the_camera_looks_at() {
    let scene = parse("camera = { position = [0, 0, 8], look_at = [0, 0, 1] }\n[post.depth_of_field]");
    assert_eq!(scene.settings.post.depth_of_field.unwrap().focus, 7.0);
}
