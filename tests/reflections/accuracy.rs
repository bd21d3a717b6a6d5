//! The error of planar mirrors and of SSR against the reference path tracer. Each test prints what it
//! measures.

use specula::prelude::*;

use crate::{
    common::*,
    tracer::{Environment, Error, Object, Quality, Reference, TestScene},
};

const ROUGH: Quality = Quality { samples: 233, specular: 1, diffuse: 0, antialias: false };
const SHARP: Quality = Quality { samples: 1, ..ROUGH };

fn on_floor(floor: Material) -> TestScene {
    let objects = [[Object::floor(12.0, floor)].as_slice(), &props(Material::unlit)].concat();
    TestScene::new([0.3, 1.3, 4.5], [0.3, 0.1, 0.0], objects).under(Environment::even(0.2))
}

/// The part of a test scene's floor that reflects the props. The rest shows only sky, and would flatter the figures.
fn near_props(setup: &TestScene, reference: &Reference) -> Vec<bool> {
    reference.mask(|hit| {
        let at = hit.point - setup.objects[0].pose.position.as_dvec3();
        hit.object == 0 && at.x.abs() < 2.5 && (-0.5..2.5).contains(&at.z)
    })
}

/// Compares a scene's floor with the reference, as a planar mirror and then with SSR.
#[track_caller]
fn check_floor(name: &str, setup: &TestScene, quality: Quality, limits: Limits) {
    let reference = setup.trace(SMALL, quality);
    let mask = near_props(setup, &reference);
    for (source, limits) in [Source::Mirror, Source::Ssr].into_iter().zip(limits) {
        let mut scene = source.scene(setup);
        // With a lower limit, the roughest floors would measure only SSR's roughness fade.
        scene.settings.screen_space.max_roughness = 1.0;
        reference.assert_within(&format!("{name}, {source:?}"), &draw(&scene, LARGE).image, &mask, limits);
    }
}

/// The mean and the 99th percentile of the error that a planar mirror may have, then those of SSR.
type Limits = [[f32; 2]; 2];
const POLISHED: Limits = [[0.006, 0.01], [0.017, 0.05]];
const GLOSSY: Limits = [[0.035, 0.3]; 2];

#[test]
fn the_path_tracer_keeps_energy_and_is_nearly_free_of_noise() {
    let ball = |number: u8| {
        let material = Material {
            metallic: f32::from(number % 2),
            ..Material::metal(Vec3::ONE, f32::from(number) / 5.0)
        };
        Object::ball([f32::from(number) - 2.5, 0.0, 0.0], 0.9, material)
    };
    let furnace = TestScene::new([0.0, 0.0, 4.0], Vec3::ZERO, [0, 1, 2, 3, 4, 5].map(ball))
        .under(Environment::even(0.5));
    let reference = furnace.trace([64, 36], Quality { specular: 2, diffuse: 2, ..ROUGH });
    let error = Error::between(reference.radiance.iter().map(|&found| (found, Vec3::splat(0.5))));
    assert!(error.p99 < 0.01, "{error}");

    let setup = on_floor(Material::metal(Vec3::ONE, 0.3));
    let [usual, long] =
        [ROUGH, Quality { samples: 4181, ..ROUGH }].map(|quality| setup.trace([48, 27], quality));
    let pairs = usual.radiance.iter().copied().zip(long.radiance).zip(near_props(&setup, &usual));
    let noise = Error::between(pairs.filter_map(|(pair, judged)| judged.then_some(pair)));
    println!("the ray tracer's own noise: {noise}");
    assert!(noise.mean < 0.01);
}

#[test]
fn a_metal_floor_at_each_roughness() {
    for (roughness, limits) in [
        (0.0, POLISHED),
        (0.05, [[0.011, 0.18], [0.018, 0.3]]),
        (0.1, [[0.025, 0.3]; 2]),
        (0.2, GLOSSY),
        (0.4, [[0.035, 0.2]; 2]),
        (0.6, [[0.03, 0.2]; 2]),
    ] {
        let quality = if roughness == 0.0 { SHARP } else { ROUGH };
        check_floor(
            &format!("metal floor {roughness}"),
            &on_floor(Material::metal([0.9; 3], roughness)),
            quality,
            limits,
        );
    }
}

/// The floor is black, so that the picture is all reflection, and Fresnel's term shapes the lobe most.
#[test]
fn a_lacquered_floor() {
    check_floor(
        "black floor 0.3",
        &on_floor(Material { roughness: 0.3, ..Material::color(Vec3::ZERO) }),
        ROUGH,
        GLOSSY,
    );
}

#[test]
fn a_small_bright_light() {
    let setup = light_over(0.3);
    let reference = setup.trace([96, 54], Quality { samples: 10_946, ..ROUGH });
    let mask = reference
        .mask(|hit| hit.object == 0 && (hit.point.x - 0.3).abs() < 0.4 && (0.7..2.5).contains(&hit.point.z));
    for source in [Source::Mirror, Source::Ssr] {
        reference.assert_within(
            &format!("lamp 0.3, {source:?}"),
            &draw(&source.scene(&setup), LARGE).image,
            &mask,
            [0.17, 1.1],
        );
    }
}

#[test]
fn a_small_rough_mirror_on_a_wall() {
    let mut setup = on_floor(Material::unlit([0.4, 0.3, 0.2]));
    setup.objects.push(Object::wall([0.0, 0.8, -1.5], [2.5, 1.4], Material::metal([0.9; 3], 0.2)).mirror());
    setup.camera = Camera::looking_at([-1.0, 2.0, 1.5], [0.0, 0.8, -1.5]).unwrap();
    let reference = setup.trace(SMALL, ROUGH);
    reference.assert_within(
        "wall mirror 0.2",
        &draw(&setup.scene(), LARGE).image,
        &reference.mask(|hit| hit.object == 5),
        [0.05, 0.2],
    );
}

#[test]
fn lit_materials_in_sunlight() {
    let balls = (0..15u8).map(|number| {
        let (column, row) = (f32::from(number % 5), f32::from(number / 5));
        let material =
            Material { metallic: row / 2.0, ..Material::metal([0.9, 0.6, 0.3], 0.2 + 0.2 * column) };
        Object::ball([column - 2.0, row - 1.0, 0.0], 0.9, Material { emissive: 0.05 * BLUE, ..material })
    });
    let mut setup =
        TestScene::new([0.0, 0.0, 3.5], Vec3::ZERO, balls.collect::<Vec<_>>()).under(Environment::even(0.3));
    setup.sun = Some(Sun { direction: Vec3::new(0.4, -0.5, -1.0), shadow_distance: 0.0, ..Sun::default() });
    let reference = setup.trace(SMALL, Quality { specular: 0, ..ROUGH });
    // The balls are only 20 pixels wide, so their default levels of detail are coarse. Their highlights are
    // anti-aliased, and the reference's are not.
    for (lod_error, mean) in [(0.0, 0.012), (Settings::default().lod_error, 0.02)] {
        let mut scene = Source::Sky.scene(&setup);
        scene.settings.lod_error = lod_error;
        let name = format!("lit materials, with an LOD error of {lod_error}");
        reference.assert_within(&name, &draw(&scene, SMALL).image, &reference.mask(|_| true), [mean, 0.1]);
    }
}

#[test]
fn lit_objects_and_their_shadows_in_a_glossy_floor() {
    let mut setup = on_floor(Material { metallic: 0.5, ..Material::metal([0.6; 3], 0.15) });
    setup.objects.splice(1.., props(|color| Material { roughness: 0.5, ..Material::color(color) }));
    setup.sun = Some(Sun { direction: Vec3::new(0.5, -0.7, -0.5), shadow_distance: 20.0, ..Sun::default() });
    check_floor("lit scene 0.15", &setup, Quality { specular: 2, samples: 89, ..ROUGH }, [[0.018, 0.11]; 2]);
}

#[test]
fn a_curved_reflector() {
    for (roughness, at_rim, overall) in [(0.0, [0.01, 0.2], [0.04, 0.7]), (0.2, [0.07, 0.45], [0.075, 0.55])]
    {
        let objects = [
            Object::ball([0.0, 1.0, 0.0], 2.0, Material::metal([0.9; 3], roughness)),
            Object::floor(7.0, Material::unlit([0.5, 0.4, 0.1])),
            Object::wall([-1.8, 1.0, -0.5], [3.0, 2.0], Material::unlit(RED)).turned(80.0),
            Object::wall([1.8, 1.0, -0.5], [3.0, 2.0], Material::unlit(BLUE)).turned(-80.0),
        ];
        let setup = TestScene::new([0.0, 2.0, 4.5], [0.0, 0.7, 0.0], objects).under(Environment::even(0.2));
        let (reference, picture) = (setup.trace(SMALL, ROUGH), draw(&setup.scene(), LARGE).image);
        // The middle of a ball reflects what is behind the camera, which the screen does not hold.
        let rim = reference.mask(|hit| hit.object == 0 && hit.normal.dot(hit.eye) < 0.7);
        reference.assert_within(&format!("ball {roughness}, rim"), &picture, &rim, at_rim);
        reference.assert_within(
            &format!("ball {roughness}, whole"),
            &picture,
            &reference.mask(|hit| hit.object == 0),
            overall,
        );
    }
}

#[test]
fn an_orthographic_camera() {
    for (roughness, quality, limits) in [(0.0, SHARP, POLISHED), (0.2, ROUGH, [[0.05, 0.3]; 2])] {
        let mut setup = on_floor(Material::metal([0.9; 3], roughness));
        setup.camera = Camera::looking_at([1.3, 4.0, 9.0], [0.3, 0.0, 0.0]).unwrap().orthographic(4.0);
        check_floor(&format!("orthographic {roughness}"), &setup, quality, limits);
    }
}

#[test]
fn kilometres_from_the_origin() {
    for (roughness, quality, limits) in [(0.0, SHARP, POLISHED), (0.2, ROUGH, GLOSSY)] {
        let setup = on_floor(Material::metal([0.9; 3], roughness)).moved([6000.0, 500.0, -8000.0]);
        check_floor(&format!("10 km out {roughness}"), &setup, quality, limits);
    }
}
