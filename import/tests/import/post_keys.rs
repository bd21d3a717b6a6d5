//! The scene-file keys of fog, ambient occlusion, depth of field, bloom, auto exposure and colour grading.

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

#[test]
fn the_keys_of_auto_exposure_and_grading_reach_their_fields() {
    let Post { auto_exposure, color_grading, tonemap, .. } = parse(
        "post.tonemap = 'agx'
         post.auto_exposure = { compensation = -1, speed = 3, min = 0.5, max = 8 }
         post.color_grading = { temperature = 3200, tint = 0.25, contrast = 1.5, saturation = 0 }",
    )
    .settings
    .post;
    assert_eq!(tonemap, Tonemap::AgX);
    assert_eq!(auto_exposure, Some(AutoExposure { compensation: -1.0, speed: 3.0, min: 0.5, max: 8.0 }));
    let grading = ColorGrading { temperature: 3200.0, tint: 0.25, contrast: 1.5, saturation: 0.0, lut: None };
    assert_eq!(color_grading, Some(grading));
    for (text, cause) in [
        ("post = { exposure = 2, auto_exposure = {} }", "`compensation`"),
        ("post.auto_exposure = { min = 2, max = 1 }", "at least `min`"),
        ("post.color_grading.temperature = 65", "from 2000 to 15000"),
    ] {
        assert_eq!(assert_refused(load(&[("a.toml", text.as_bytes())]), cause).line, Some(1));
    }
}

#[test]
fn a_cube_file_is_read_with_red_fastest_and_its_faults_are_named() {
    let graded =
        |cube: &str| load(&[("a.toml", b"post.color_grading.lut = 'a.cube'"), ("a.cube", cube.as_bytes())]);
    let lut = |cube: &str| {
        let scene = graded(cube).unwrap();
        scene.assets.get(scene.settings.post.color_grading.unwrap().lut.unwrap()).unwrap().clone()
    };
    let rows: String = (0..8).map(|n| format!("{}\t{} {}e0 \r\n", n & 1, n >> 1 & 1, n >> 2)).collect();
    let mut identity = ColorLut::from_fn(2, |at| at.as_vec3());
    identity.domain[1].z = 2.0;
    assert_eq!(
        lut(&format!("\u{feff}# A note\nTITLE \"a b\"\n\nLUT_3D_SIZE 2\nDOMAIN_MAX 1 1 2\n{rows}")),
        identity
    );
    let curves = lut("LUT_1D_SIZE 3\n0 1 0\n0.25 0.5 0\n1 0 0.5");
    assert_eq!((curves.side(), curves.entries()[16 + 65 * (32 + 65 * 64)]), (65, Vec3::new(0.125, 0.5, 0.5)));
    for (cube, cause) in [
        ("LUT_3D_SIZE 2\n0 0 0", "a.cube: it has 1 rows, and its size needs 8"),
        ("LUT_3D_SIZE 2\n0,5 0 0", "line 2: expected 3 numbers, found `0,5 0 0`"),
        ("LUT_3D_SIZE 4000", "from 2 to 129"),
        ("LUT_1D_SIZE 2\nLUT_3D_SIZE 2", "second table"),
        ("", "no LUT_3D_SIZE"),
    ] {
        assert_refused(graded(cube), cause);
    }
}

#[test]
fn the_temporal_keys_reach_their_fields_and_override_a_preset() {
    let settings = parse(
        "quality = 'low'
         lod.error = 3
         post = { samples = 9, render_scale = 0.8, motion_blur.shutter = 0.25 }",
    )
    .settings;
    let Post { samples, render_scale, motion_blur, .. } = settings.post;
    assert_eq!((samples, render_scale, motion_blur), (Some(9), 0.8, Some(MotionBlur { shutter: 0.25 })));
    assert_eq!((settings.lod_error, settings.shadow_texels), (3.0, 1024));

    let columns = [1.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.5, 0.0, -1.0, -1.0, 0.0, 0.0, -0.1, 0.0];
    let camera = parse(&format!("camera.projection = {columns:?}")).camera;
    assert_eq!(camera.projection, Projection::Custom(glam::Mat4::from_cols_array(&columns)));
    for (text, cause) in [
        ("quality = 'ultra'", "`medium`"),
        ("post.render_scale = 0.4", "from 0.5 to 1"),
        ("post.samples = 0", "from 1 to 256"),
        (&format!("camera.projection = {:?}", [1; 16]), "a custom projection"),
    ] {
        assert_refused(load(&[("a.toml", text.as_bytes())]), cause);
    }
}
