//! Image-based lighting from environment maps, and an entity's own spherical harmonics (`Ambient`).

use std::f32::consts::{FRAC_PI_2, PI};

use specula::{ecs::Prefilter, glam::DVec3, import::Scene, prelude::*};

use crate::{
    common::*,
    support::assert_near,
    tracer::{Environment, Object, Quality, TestScene, entity},
};

const QUICK: Prefilter = Prefilter { resolution: 64, samples: 32 };

/// A blue sky over dark ground, and a warm patch 20 times as bright.
fn evening(direction: DVec3) -> DVec3 {
    let sky =
        DVec3::new(0.3, 0.5, 0.9).lerp(DVec3::new(0.15, 0.1, 0.05), 0.5 - 0.5 * (8.0 * direction.y).tanh());
    sky + DVec3::new(10.0, 7.0, 4.0) * (30.0 * (direction.dot(DVec3::new(0.6, 0.48, 0.64)) - 1.0)).exp()
}

/// A ball at the origin, seen from +Z.
fn ball(material: Material) -> TestScene {
    let mut setup = TestScene::new([0.0, 0.0, 9.0], Vec3::ZERO, [Object::ball(Vec3::ZERO, 2.0, material)]);
    setup.camera = setup.camera.orthographic(2.2);
    setup
}

fn under(setup: &TestScene, panorama: Panorama, sky: Sky) -> Scene {
    let mut scene = setup.clone().under(Environment::new(evening)).scene();
    let image = Some(scene.assets.add(panorama));
    scene.world.spawn((Sky { image, ..sky },));
    scene.settings.sky = QUICK;
    scene
}

/// Leaves the first object only its diffuse lobe.
fn matt(mut scene: Scene) -> Scene {
    let reflectance = Reflectance { reflectivity: 0.0, ..Reflectance::default() };
    scene.world.insert_one(entity(&scene, 0), reflectance).unwrap();
    scene
}

#[test]
fn a_ball_under_an_image_is_as_the_path_tracer_has_it() {
    let metal =
        |roughness| (format!("metal of roughness {roughness}"), Material::metal(Vec3::ONE, roughness));
    let cases = [
        (metal(0.0), [0.003, 0.015]),
        (metal(0.2), [0.02, 0.11]),
        (metal(0.4), [0.055, 0.19]),
        (metal(0.7), [0.055, 0.14]),
        (metal(1.0), [0.02, 0.08]),
        (("matt paint".into(), Material::color([0.8; 3])), [0.01, 0.02]),
    ];
    let panorama = Panorama::from_directions(512, 256, |direction| evening(direction.as_dvec3()).as_vec3());
    let mut scene = under(&ball(Material::default()), panorama, Sky::default());
    scene.settings.sky = Settings::default().sky;
    for ((name, material), limits) in cases {
        let setup = ball(material.clone()).under(Environment::new(evening));
        let reference =
            setup.trace([48, 48], Quality { samples: 987, specular: 1, diffuse: 1, antialias: false });
        let material = scene.assets.add(material);
        scene.world.insert_one(entity(&scene, 0), material).unwrap();
        reference.assert_within(
            &format!("sky image, {name}"),
            &draw(&scene, [336, 336]).image,
            &reference.mask(|_| true),
            limits,
        );
    }
}

#[test]
fn an_image_is_the_backdrop_and_turns_and_scales_with_its_light() {
    let axes = || Panorama::from_directions(256, 128, |direction| direction.max(Vec3::ZERO));
    let mut setup = ball(Material::chrome());
    let plain = draw(&under(&setup, axes(), Sky::default()), [255, 255]);
    assert_near(plain.at(Vec3::Z), BLUE, 0.02);
    assert_near(plain.at(Vec3::new(1.0, 0.0, 1.0).normalize()), RED, 0.05);
    assert_near(plain.at(Vec3::new(0.0, 1.0, 1.0).normalize()), GREEN, 0.05);

    // A quarter turn about +Y takes +X to -Z, and +Z to +X.
    setup.camera = Camera::looking_at([0.0, 3.0, 9.0], [0.0, 3.0, 0.0]).unwrap();
    let sky = Sky { rotation: FRAC_PI_2, intensity: 3.0, ..Sky::default() };
    assert_near(draw(&under(&setup, axes(), sky), [65, 65]).pixel(32, 32), 3.0 * RED, 0.02);
    let turned = draw(&under(&ball(Material::chrome()), axes(), sky), [255, 255]);
    assert_near(turned.at(Vec3::new(1.0, 0.0, 1.0).normalize()), 3.0 * BLUE, 0.15);
}

/// One texel of a black panorama, 45 degrees up and toward +Z; its direction; and its illuminance.
fn sun(radiance: f32) -> (Panorama, Vec3, f32) {
    let is_sun = |direction: Vec3| direction.dot(Vec3::new(-0.006, 1.0, 1.012).normalize()) > 0.99999;
    let mut toward = Vec3::ZERO;
    let panorama = Panorama::from_directions(512, 256, |direction| {
        toward += direction * f32::from(is_sun(direction));
        Vec3::splat(if is_sun(direction) { radiance } else { 0.0 })
    });
    assert!(toward.is_normalized(), "one texel");
    (panorama, toward, radiance * (PI / 256.0).powi(2) * toward.with_y(0.0).length())
}

#[test]
fn a_sun_at_or_past_the_half_float_limit_keeps_its_energy_and_lights_smoothly() {
    for radiance in [65_000.0, 1e6] {
        let (panorama, toward, lux) = sun(radiance);
        let mut scene = matt(under(&ball(Material::default()), panorama, Sky::default()));
        scene.settings.sky = Settings::default().sky;
        let picture = draw(&scene, [129, 129]);
        for degrees in (-20..=80).step_by(10) {
            let normal = Quat::from_rotation_x(-(degrees as f32).to_radians()) * Vec3::Z;
            let expected = lux / PI * normal.dot(toward);
            assert_near(picture.at(normal), [expected; 3], 0.04 * lux / PI);
        }
    }
}

#[test]
fn a_sun_leaves_one_highlight_and_no_firefly() {
    let (panorama, toward, _) = sun(65_000.0);
    let mut scene = under(&ball(Material::default()), panorama, Sky::default());
    scene.settings.sky = Settings::default().sky;
    let middle = (toward + Vec3::Z).normalize();
    for roughness in [0.0, 0.15, 0.25, 0.35, 0.5] {
        let material = scene.assets.add(Material::metal(Vec3::ONE, roughness));
        scene.world.insert_one(entity(&scene, 0), material).unwrap();
        let picture = draw(&scene, [129, 129]);
        assert!(picture.image.iter().all(|value| value.is_finite()));
        // Away from a highlight the light only falls, or rises by too little to see.
        for spoke in 0..8 {
            let axis = Quat::from_axis_angle(middle, spoke as f32 * PI / 4.0) * Vec3::X;
            let along: Vec<_> = (0..20)
                .map(|step| picture.at(Quat::from_axis_angle(axis, 0.03 * step as f32) * middle).x)
                .collect();
            let bump = along.windows(2).skip(3).map(|pair| pair[1] - 1.25 * pair[0]).fold(0.0, f32::max);
            assert!(bump < 0.02, "at roughness {roughness}: {along:?}");
        }
    }
}

#[test]
fn resolution_sharpens_an_image_and_an_edit_is_followed() {
    let stripes = Panorama::from_directions(1024, 512, |direction| {
        Vec3::splat(f32::from((60.0 * direction.x).sin() > 0.0))
    });
    let mut scene = under(&ball(Material::chrome()), stripes, Sky::default());
    scene.camera = scene.camera.orthographic(0.2);
    let contrast = |scene: &Scene| {
        let picture = draw(scene, [64, 64]);
        (0..64).map(|x| (2.0 * picture.pixel(x, 32).x - 1.0).abs()).sum::<f32>() / 64.0
    };
    let [coarse, fine] = [32, 256].map(|resolution| {
        scene.settings.sky.resolution = resolution;
        contrast(&scene)
    });
    assert!(coarse < 0.5 && fine > 0.8, "{coarse}, {fine}");

    scene.settings.sky = QUICK;
    draw(&scene, [8, 8]);
    let image = scene.world.query_mut::<&Sky>().into_iter().find_map(|sky| sky.image).unwrap();
    *scene.assets.get_mut(image).unwrap() = Panorama::from_texels(1, 1, |_| GREEN);
    assert_near(draw(&scene, [8, 8]).pixel(4, 4), GREEN, 0.01);
}

#[test]
fn reflectance_and_the_environment_reflections_setting_apply_to_an_image() {
    let mut scene =
        under(&ball(Material::chrome()), Panorama::from_texels(1, 1, |_| Vec3::splat(0.2)), Sky::default());
    scene
        .world
        .insert_one(entity(&scene, 0), Reflectance { reflectivity: 0.5, environment_gain: 3.0 })
        .unwrap();
    assert_near(draw(&scene, [8, 8]).pixel(4, 4), [0.3; 3], 0.005);
    scene.settings.environment_reflections = false;
    assert_near(draw(&scene, [8, 8]).pixel(4, 4), Vec3::ZERO, 1e-4);
}

#[test]
fn each_harmonic_lights_as_its_own_function_would() {
    let basis: [fn(Vec3) -> f32; 9] = [
        |_| 1.0,
        |d| d.y,
        |d| d.z,
        |d| d.x,
        |d| d.x * d.y,
        |d| d.y * d.z,
        |d| 3.0 * d.z * d.z - 1.0,
        |d| d.x * d.z,
        |d| d.x * d.x - d.y * d.y,
    ];
    let sphere: Vec<_> = (0..4000)
        .map(|index| {
            let (y, around) =
                (1.0 - (index as f32 + 0.5) / 2000.0, Vec2::from_angle(index as f32 * 2.399_963));
            Vec3::new(around.x, 0.0, around.y) * (1.0 - y * y).sqrt() + y * Vec3::Y
        })
        .collect();
    let integral =
        |function: &dyn Fn(Vec3) -> f32| sphere.iter().map(|&d| function(d)).sum::<f32>() * 4.0 * PI / 4000.0;

    let mut scene = matt(ball(Material::default()).under(Environment::even(9.0)).scene());
    for (term, function) in basis.into_iter().enumerate() {
        let mut ambient = Ambient::even(Vec3::ONE);
        ambient.0[term] += GREEN;
        scene.world.insert_one(entity(&scene, 0), ambient).unwrap();
        let (picture, norm) = (draw(&scene, [129, 129]), integral(&|d| function(d).powi(2)).sqrt());
        for normal in
            [[0.5, 0.3, 0.8], [-0.7, 0.4, 0.6], [0.1, -0.8, 0.6]].map(|normal| Vec3::from(normal).normalize())
        {
            let expected = integral(&|d| function(d) / norm * d.dot(normal).max(0.0)) / PI;
            assert_near(picture.at(normal), Vec3::ONE + GREEN * expected, 0.01);
        }
    }
}

#[test]
fn harmonics_replace_only_their_own_entity_s_diffuse_light() {
    let at = |x: f32| Vec3::new(x, 0.0, 0.0);
    let materials = [Material::default(), Material::default(), Material::default(), Material::chrome()];
    let objects =
        (0..4).map(|index| Object::ball(at(2.0 * index as f32 - 3.0), 1.0, materials[index].clone()));
    let mut scene = TestScene::new([0.0, 0.0, 9.0], Vec3::ZERO, objects.collect::<Vec<_>>())
        .under(Environment::even(0.5))
        .scene();
    // The entities are in two archetypes, so their ambient indices must run on from one to the next.
    scene.world.insert(entity(&scene, 0), (Ambient::even(RED), NoShadow)).unwrap();
    scene.world.insert_one(entity(&scene, 1), Ambient::even(GREEN)).unwrap();
    scene.world.insert_one(entity(&scene, 3), Ambient::even(BLUE)).unwrap();
    let picture = draw(&scene, SMALL);
    let coat = Vec3::splat(0.04 * 0.5);
    assert_near(picture.at(at(-3.0)), 0.96 * RED + coat, 0.015);
    assert_near(picture.at(at(-1.0)), 0.96 * GREEN + coat, 0.015);
    assert_near(picture.at(at(1.0)), [0.5; 3], 0.005);
    assert_near(picture.at(at(3.0)), [0.5; 3], 0.005);
}

#[test]
fn a_small_chrome_ball_keeps_the_sun_s_highlight_as_it_moves() {
    let mut scene = under(&ball(Material::chrome()), sun(65_000.0).0, Sky::default());
    scene.settings.sky = Settings::default().sky;
    let totals = [(); 8].map(|()| {
        scene.camera.transform.position += Vec3::new(0.011, 0.007, 0.0);
        draw(&scene, [33, 33]).image.pixels().map(|pixel| pixel[0]).sum::<f32>()
    });
    let [minimum, maximum] = [f32::min, f32::max].map(|pick| totals.into_iter().reduce(pick).unwrap());
    assert!(minimum > 0.0 && maximum < 2.0 * minimum, "{totals:?}");
}
