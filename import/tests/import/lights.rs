//! The scene-file keys of point and spot lights, and of their shadows.

use std::path::Path;

use glam::Vec3;
use specula_ecs::*;
use specula_import::Scene;

use crate::support::*;

#[test]
fn a_light_s_keys_reach_its_components() {
    let keys = "position = [1, 2, 3]\ncolor = [4, 5, 6]\nintensity = 7\nrange = 8\nradius = 0.5\nhighlight = 0.25\nshadows = false";
    let color = Vec3::new(4.0, 5.0, 6.0);
    let light =
        PointLight { color, intensity: 7.0, range: Some(8.0), radius: 0.5, highlight: 0.25, shadows: false };
    let scene = parse(&format!("[[point_light]]\n{keys}\nhidden = true\nin_mirrors = false"));
    assert_eq!((only(&scene), only(&scene)), (light, Transform::at(1.0, 2.0, 3.0)));
    assert_eq!((all::<Hidden>(&scene).len(), all::<NotInMirrors>(&scene).len()), (1, 1));

    for (aim, axis) in
        [("", Vec3::NEG_Y), ("direction = [0, 0, 3]", Vec3::Z), ("look_at = [5, 2, 3]", Vec3::X)]
    {
        let scene = parse(&format!("[[spot_light]]\n{keys}\n{aim}\ninner_angle = 10\nouter_angle = 90"));
        assert_eq!(only::<SpotLight>(&scene), light.spot(10f32.to_radians(), 90f32.to_radians()));
        assert_near(only::<Transform>(&scene).rotation * Vec3::NEG_Z, axis);
    }
}

#[test]
fn the_keys_of_shadows_reach_the_settings() {
    let scene = parse("lamp_shadows = { lamps = 3, texels = 128, atlas = 512 }\nsun.shadow_fade = 9");
    assert_eq!(scene.settings.lamp_shadows, ShadowBudget { lamps: 3, texels: 128, atlas: 512 });
    assert_eq!(scene.settings.shadow_fade, 9.0);
}

#[test]
fn a_file_may_have_several_suns_and_give_their_size() {
    let scene = parse("[[sun]]\nilluminance = 5\nangular_diameter = 3\n[[sun]]\nilluminance = 2");
    assert_eq!(all::<Sun>(&scene).iter().map(|sun| sun.illuminance).collect::<Vec<_>>(), [5.0, 2.0]);
    assert_eq!(scene.settings.sun_angular_diameter, 3f32.to_radians());
}

#[test]
fn a_suns_shadows_reach_a_subject_at_any_scale() {
    for (distance, expected) in [(0.005, 0.2), (10.0, 150.0), (300.0, 150.0), (2000.0, 6000.0)] {
        let sun = only::<Sun>(&parse(&format!("camera.position = [0, 0, {distance}]\n[sun]")));
        assert!((sun.shadow_distance / expected - 1.0).abs() < 1e-4, "{sun:?}");
    }
}

#[test]
fn a_bad_light_is_an_error_that_names_the_cause() {
    for (table, keys, cause) in [
        ("point_light", "outer_angle = 30", "are for a [[spot_light]]"),
        ("point_light", "range = 0", "above 0"),
        ("spot_light", "inner_angle = 50", "inner <= outer"),
        ("spot_light", "outer_angle = 91", "90 degrees"),
        ("spot_light", "look_at = [0, 1, 0]", "is its position"),
        ("spot_light", "look_at = [0, 0, 0]\ndirection = [1, 0, 0]", "not both"),
    ] {
        let text = format!("[[{table}]]\nposition = [0, 1, 0]\n{keys}");
        let error = Scene::parse(&text, Path::new("test.toml"), 1.0).err().expect(keys).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
