//! The error of mirrors and of the trace against the ray tracer. Each test prints what it measures.

use specula::prelude::*;

use crate::{
    studio::*,
    tracer::{Effort, Environment, Error, Stage, Thing, Truth},
};

const ROUGH: Effort = Effort { samples: 233, specular: 1, diffuse: 0, antialias: false };
const SHARP: Effort = Effort { samples: 1, ..ROUGH };

fn on_floor(floor: Material) -> Stage {
    let things = [[Thing::floor(12.0, floor)].as_slice(), &props(Material::unlit)].concat();
    Stage::new([0.3, 1.3, 4.5], [0.3, 0.1, 0.0], things).under(Environment::even(0.2))
}

/// The part of a stage's floor that reflects the props. The rest shows only sky, and would flatter the figures.
fn near_props(stage: &Stage, truth: &Truth) -> Vec<bool> {
    truth.mask(|hit| {
        let at = hit.point - stage.things[0].pose.position.as_dvec3();
        hit.thing == 0 && at.x.abs() < 2.5 && (-0.5..2.5).contains(&at.z)
    })
}

/// Holds a stage's floor against the ray tracer, as a mirror and then traced.
#[track_caller]
fn judge_floor(name: &str, stage: &Stage, effort: Effort, limits: Limits) {
    let truth = stage.trace(SMALL, effort);
    let mask = near_props(stage, &truth);
    for (rung, limits) in [Rung::Mirror, Rung::Trace].into_iter().zip(limits) {
        let mut scene = rung.scene(stage);
        // The fade would be all that the roughest floors measure.
        scene.settings.screen_space.max_roughness = 1.0;
        truth.judge(&format!("{name}, {rung:?}"), &draw(&scene, LARGE).image, &mask, limits);
    }
}

/// The mean and the 99th percentile allowed to a mirror, then to the trace.
type Limits = [[f32; 2]; 2];
const POLISHED: Limits = [[0.006, 0.01], [0.017, 0.05]];
const GLOSSY: Limits = [[0.035, 0.3]; 2];

#[test]
fn the_ray_tracer_keeps_energy_and_is_nearly_free_of_noise() {
    let ball = |number: u8| {
        let material = Material {
            metallic: f32::from(number % 2),
            ..Material::metal(Vec3::ONE, f32::from(number) / 5.0)
        };
        Thing::ball([f32::from(number) - 2.5, 0.0, 0.0], 0.9, material)
    };
    let furnace =
        Stage::new([0.0, 0.0, 4.0], Vec3::ZERO, [0, 1, 2, 3, 4, 5].map(ball)).under(Environment::even(0.5));
    let truth = furnace.trace([64, 36], Effort { specular: 2, diffuse: 2, ..ROUGH });
    let error = Error::between(truth.radiance.iter().map(|&found| (found, Vec3::splat(0.5))));
    assert!(error.p99 < 0.01, "{error}");

    let stage = on_floor(Material::metal(Vec3::ONE, 0.3));
    let [usual, long] =
        [ROUGH, Effort { samples: 4181, ..ROUGH }].map(|effort| stage.trace([48, 27], effort));
    let pairs = usual.radiance.iter().copied().zip(long.radiance).zip(near_props(&stage, &usual));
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
        let effort = if roughness == 0.0 { SHARP } else { ROUGH };
        judge_floor(
            &format!("metal floor {roughness}"),
            &on_floor(Material::metal([0.9; 3], roughness)),
            effort,
            limits,
        );
    }
}

/// Black, so that the picture is all reflection, and Fresnel's term shapes the lobe most.
#[test]
fn a_lacquered_floor() {
    judge_floor(
        "black floor 0.3",
        &on_floor(Material { roughness: 0.3, ..Material::color(Vec3::ZERO) }),
        ROUGH,
        GLOSSY,
    );
}

#[test]
fn a_small_bright_lamp() {
    let stage = lamp_over(0.3);
    let truth = stage.trace([96, 54], Effort { samples: 10_946, ..ROUGH });
    let mask = truth
        .mask(|hit| hit.thing == 0 && (hit.point.x - 0.3).abs() < 0.4 && (0.7..2.5).contains(&hit.point.z));
    for rung in [Rung::Mirror, Rung::Trace] {
        truth.judge(
            &format!("lamp 0.3, {rung:?}"),
            &draw(&rung.scene(&stage), LARGE).image,
            &mask,
            [0.17, 1.1],
        );
    }
}

#[test]
fn a_small_rough_mirror_on_a_wall() {
    let mut stage = on_floor(Material::unlit([0.4, 0.3, 0.2]));
    stage.things.push(Thing::wall([0.0, 0.8, -1.5], [2.5, 1.4], Material::metal([0.9; 3], 0.2)).mirror());
    stage.camera = Camera::looking_at([-1.0, 2.0, 1.5], [0.0, 0.8, -1.5]).unwrap();
    let truth = stage.trace(SMALL, ROUGH);
    truth.judge(
        "wall mirror 0.2",
        &draw(&stage.scene(), LARGE).image,
        &truth.mask(|hit| hit.thing == 5),
        [0.05, 0.2],
    );
}

#[test]
fn lit_materials_in_sunlight() {
    let balls = (0..15u8).map(|number| {
        let (column, row) = (f32::from(number % 5), f32::from(number / 5));
        let material =
            Material { metallic: row / 2.0, ..Material::metal([0.9, 0.6, 0.3], 0.2 + 0.2 * column) };
        Thing::ball([column - 2.0, row - 1.0, 0.0], 0.9, Material { emissive: 0.05 * BLUE, ..material })
    });
    let mut stage =
        Stage::new([0.0, 0.0, 3.5], Vec3::ZERO, balls.collect::<Vec<_>>()).under(Environment::even(0.3));
    stage.sun = Some(Sun { direction: Vec3::new(0.4, -0.5, -1.0), shadow_distance: 0.0, ..Sun::default() });
    let truth = stage.trace(SMALL, Effort { specular: 0, ..ROUGH });
    truth.judge(
        "lit materials",
        &draw(&Rung::Sky.scene(&stage), SMALL).image,
        &truth.mask(|_| true),
        [0.015, 0.09],
    );
}

#[test]
fn lit_things_and_their_shadows_in_a_glossy_floor() {
    let mut stage = on_floor(Material { metallic: 0.5, ..Material::metal([0.6; 3], 0.15) });
    stage.things.splice(1.., props(|color| Material { roughness: 0.5, ..Material::color(color) }));
    stage.sun = Some(Sun { direction: Vec3::new(0.5, -0.7, -0.5), shadow_distance: 20.0, ..Sun::default() });
    judge_floor("lit scene 0.15", &stage, Effort { specular: 2, samples: 89, ..ROUGH }, [[0.018, 0.11]; 2]);
}

#[test]
fn a_curved_reflector() {
    for (roughness, at_rim, overall) in [(0.0, [0.01, 0.2], [0.04, 0.7]), (0.2, [0.07, 0.45], [0.075, 0.55])]
    {
        let things = [
            Thing::ball([0.0, 1.0, 0.0], 2.0, Material::metal([0.9; 3], roughness)),
            Thing::floor(7.0, Material::unlit([0.5, 0.4, 0.1])),
            Thing::wall([-1.8, 1.0, -0.5], [3.0, 2.0], Material::unlit(RED)).turned(80.0),
            Thing::wall([1.8, 1.0, -0.5], [3.0, 2.0], Material::unlit(BLUE)).turned(-80.0),
        ];
        let stage = Stage::new([0.0, 2.0, 4.5], [0.0, 0.7, 0.0], things).under(Environment::even(0.2));
        let (truth, picture) = (stage.trace(SMALL, ROUGH), draw(&stage.scene(), LARGE).image);
        // The middle of a ball reflects what is behind the camera, which the screen does not hold.
        let rim = truth.mask(|hit| hit.thing == 0 && hit.normal.dot(hit.eye) < 0.7);
        truth.judge(&format!("ball {roughness}, rim"), &picture, &rim, at_rim);
        truth.judge(
            &format!("ball {roughness}, whole"),
            &picture,
            &truth.mask(|hit| hit.thing == 0),
            overall,
        );
    }
}

#[test]
fn an_orthographic_camera() {
    for (roughness, effort, limits) in [(0.0, SHARP, POLISHED), (0.2, ROUGH, [[0.05, 0.3]; 2])] {
        let mut stage = on_floor(Material::metal([0.9; 3], roughness));
        stage.camera = Camera::looking_at([1.3, 4.0, 9.0], [0.3, 0.0, 0.0]).unwrap().orthographic(4.0);
        judge_floor(&format!("orthographic {roughness}"), &stage, effort, limits);
    }
}

#[test]
fn kilometres_from_the_origin() {
    for (roughness, effort, limits) in [(0.0, SHARP, POLISHED), (0.2, ROUGH, GLOSSY)] {
        let stage = on_floor(Material::metal([0.9; 3], roughness)).moved([6000.0, 500.0, -8000.0]);
        judge_floor(&format!("10 km out {roughness}"), &stage, effort, limits);
    }
}
