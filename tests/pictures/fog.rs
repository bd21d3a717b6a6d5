//! Height fog and light scattering, compared with a numerical integral along each ray.

use std::f32::consts::PI;

use specula::ecs::Fault;

use crate::kit::*;

const MIST: Fog =
    Fog { color: Vec3::new(0.2, 0.4, 0.8), density: 0.15, height: 0.5, falloff: 0.4, lamp_glow: 0.0 };
const SKY: Vec3 = Vec3::new(1.0, 0.5, 0.0);

/// Attenuates `radiance` from the end of a path to its start, and adds the in-scattered light.
fn integrate_fog(fog: Fog, radiance: Vec3, start: Vec3, end: Vec3) -> Vec3 {
    const STEPS: u16 = 400;
    let heights = (0..STEPS).map(|step| start.lerp(end, (f32::from(step) + 0.5) / f32::from(STEPS)).y);
    let sum: f32 = heights.map(|y| fog.density * (fog.falloff * (fog.height - y)).exp()).sum();
    fog.color.lerp(radiance, (-sum * start.distance(end) / f32::from(STEPS)).exp())
}

/// The sky's radiance through [`MIST`], whose density is negligible above 25 m.
fn sky_from(start: Vec3, along: Vec3) -> Vec3 {
    if along.y > 0.0 { integrate_fog(MIST, SKY, start, start + along * (25.0 / along.y)) } else { MIST.color }
}

fn misty(camera: Camera) -> Scene {
    let mut scene = Scene { camera, ..stage(SKY) };
    scene.world.spawn((MIST,));
    scene
}

#[test]
fn the_ground_and_the_sky_are_fogged_by_the_integral_of_the_density() {
    let level = eye([0.0, 2.0, 6.0], [0.0, 2.0, 0.0]);
    for camera in [level, eye([0.0, 8.0, 6.0], [0.0; 3]).orthographic(6.0)] {
        let mut scene = misty(camera);
        floor(&mut scene, Material::unlit(RED), 4000.0);
        for ((found, (from, along)), hit) in radiances(&draw(&scene)).zip(rays(camera)).zip(ground(camera)) {
            assert_near(
                found,
                hit.map_or(sky_from(from, along), |hit| integrate_fog(MIST, RED, from, hit)),
                3e-3,
            );
        }
    }
}

#[test]
fn even_fog_follows_beers_law_and_hides_the_sky() {
    let mut scene = stage(SKY);
    scene.world.spawn((Fog { falloff: 0.0, density: 0.2, ..MIST },));
    floor(&mut scene, Material::unlit(RED), 2.0);
    let picture = draw(&scene);
    assert_near(picture.at([0.0; 3]), MIST.color.lerp(RED, (-1f32).exp()), 2e-3);
    assert_near(picture.at([4.0, 0.0, 0.0]), MIST.color, 2e-3);
}

#[test]
fn fog_keeps_its_height_kilometres_from_the_origin() {
    let far = Vec3::new(8000.0, 3000.0, -5000.0);
    let mut scene = Scene { camera: eye(far + 300.0 * Vec3::Y, far).orthographic(9.0), ..stage(SKY) };
    scene.world.spawn((Fog { height: MIST.height + far.y, ..MIST },));
    place(&mut scene, Mesh::quad(), Material::unlit(RED), Transform::at(far.x, far.y, far.z));
    assert_near(draw(&scene).at(far), integrate_fog(MIST, RED, 25.0 * Vec3::Y, Vec3::ZERO), 3e-3);
}

#[test]
fn a_reflected_path_is_fogged_once_in_a_mirror_and_in_ssr() {
    let (from, to) = (Vec3::new(0.0, 1.5, 3.0), Vec3::new(0.0, 1.5, -3.0));
    for mirror in [true, false] {
        let mut scene = misty(eye(from, [0.0, 0.75, 0.0]));
        let chrome = floor(&mut scene, Material::chrome(), 30.0);
        if mirror {
            add(&mut scene, chrome, Mirror::default());
        }
        let wall = Transform::at(0.0, 1.5, -3.5).scaled([3.0, 3.0, 1.0]);
        place(&mut scene, Mesh::cube(), Material::unlit(RED), wall);
        let expected = integrate_fog(MIST, integrate_fog(MIST, RED, Vec3::ZERO, to), from, Vec3::ZERO);
        assert_near(draw(&scene).at([0.0; 3]), expected, 6e-3);
    }
}

#[test]
fn the_sky_is_reflected_as_it_is_seen_through_the_fog_on_every_source() {
    let from = Vec3::new(0.0, 2.0, 2.0);
    let expected = integrate_fog(MIST, sky_from(Vec3::ZERO, from.with_z(-2.0).normalize()), from, Vec3::ZERO);
    for source in ["mirror", "probe", "sky"] {
        let mut scene = misty(eye(from, [0.0; 3]));
        let chrome = floor(&mut scene, Material::chrome(), 4.0);
        match source {
            "mirror" => add(&mut scene, chrome, Mirror::default()),
            "probe" => _ = scene.world.spawn((Transform::at(0.0, 0.01, 0.0), Probe::default())),
            _ => {}
        }
        scene.settings.probes.filter.resolution = 32;
        assert_near(draw(&scene).at([0.0; 3]), expected, 0.01);
    }
}

#[test]
fn fog_scatters_a_punctual_light_up_to_the_opaque_depth() {
    let (position, fog) = (
        Vec3::new(0.0, 3.0, 0.0),
        Fog { color: BLACK, density: 0.02, falloff: 0.05, lamp_glow: 0.5, ..MIST },
    );
    let light = PointLight { range: Some(5.0), ..PointLight::new(WHITE, 400.0) };
    let view = eye([0.0, 2.5, 8.0], [0.0, 1.5, 0.0]);
    for (camera, spot) in [(view, false), (view, true), (view.orthographic(4.5), true)] {
        let mut scene = Scene { camera, ..stage(BLACK) };
        scene.world.spawn((fog,));
        floor(&mut scene, Material::unlit(BLACK), 100.0);
        let entity = scene.world.spawn((Transform::facing(position, Vec3::NEG_Y, Vec3::Z).unwrap(),));
        let (inner_angle, outer_angle) = (0.3f32, 0.7f32);
        match spot {
            true => add(&mut scene, entity, light.spot(inner_angle, outer_angle)),
            false => add(&mut scene, entity, light),
        }
        let scattered = |from: Vec3, point: Vec3| {
            let (toward, metres) = (point - position).normalize_and_length();
            let ramp = (-toward.y - outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos());
            let cone = if spot { ramp.clamp(0.0, 1.0).powi(2) } else { 1.0 };
            let lux = 400.0 * cone * (1.0 - (metres / 5.0).powi(4)).max(0.0) / (metres * metres);
            let density = fog.density * (fog.falloff * (fog.height - point.y)).exp();
            integrate_fog(fog, WHITE, from, point).x * fog.lamp_glow * density * lux / (4.0 * PI)
        };
        let picture = draw(&scene);
        let clear_of_light =
            |(_, (from, along)): &(_, (Vec3, Vec3))| (position - from).cross(*along).length() > 0.7;
        for (found, (from, along)) in
            radiances(&picture).zip(rays(camera)).step_by(211).filter(clear_of_light)
        {
            let points = (0..700u16).map(|step| from + along * 0.02 * (f32::from(step) + 0.5));
            let sum: f32 =
                points.filter(|point| point.y > 0.0).map(|point| 0.02 * scattered(from, point)).sum();
            assert_near(found, [sum; 3], 0.08 * sum + 2e-3);
        }
    }
}

#[test]
fn a_pane_dims_only_the_glow_that_is_behind_it() {
    let glow = |alpha: f32| {
        let mut scene = stage(BLACK);
        scene.world.spawn((Fog { color: BLACK, density: 0.01, falloff: 0.0, lamp_glow: 1.0, ..MIST },));
        scene.world.spawn((
            Transform::at(1.0, 0.0, 0.0),
            PointLight { range: Some(4.0), ..PointLight::new(WHITE, 400.0) },
        ));
        floor(&mut scene, Material { alpha, blended: true, ..Material::unlit(BLACK) }, 8.0);
        draw(&scene).at([0.0; 3])
    };
    // The light is in the pane's plane, so half of its glow is in front.
    assert_near(glow(0.5) / glow(0.0), [0.75; 3], 0.01);
}

#[test]
fn a_bad_or_a_second_fog_is_reported_and_a_hidden_one_is_not_drawn() {
    let mut scene = stage(SKY);
    scene.world.spawn((Fog { density: 9.0, ..MIST }, Hidden));
    let bad = [Fog { density: -1.0, ..MIST }, Fog { height: f32::NAN, ..MIST }];
    let bad = bad.map(|fog| (scene.world.spawn((fog,)), Fault::BadFog));
    assert_near(draw(&scene).pixel(0, 0), SKY, 1e-3);

    let thinner = scene.world.spawn((Fog { density: 0.01, color: RED, ..MIST },));
    scene.world.spawn((MIST,));
    let picture = draw(&scene);
    assert_near(picture.pixel(0, 0), MIST.color, 1e-3);
    let mut problems: Vec<_> = picture.report.problems.iter().map(|it| (it.entity, it.fault)).collect();
    problems.sort();
    assert_eq!(problems, [bad[0], bad[1], (thinner, Fault::Superseded)]);
}
