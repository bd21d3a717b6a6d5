//! Reflection probes and probe grids: their capture, box projection and blending.

use specula::{ecs::Fault, glam::UVec3, import::Scene, prelude::*};

use crate::{
    common::{BLUE, GREEN, RED, SMALL, largest_step, patch},
    rooms::*,
    support::{assert_near, draw_with},
    tracer::{Environment, Object, Quality, Shape, TestScene, entity},
};

fn painted_room(floor: Material) -> TestScene {
    let mut walls =
        [GREEN, Vec3::ONE, RED, BLUE, RED + GREEN, GREEN + BLUE].map(|hue| Material::unlit(0.1 + 0.7 * hue));
    walls[0] = floor;
    TestScene::new([1.5, -0.5, 2.8], [-0.5, -2.2, 0.0], room(Vec3::ZERO, 3.0, walls))
}

/// Looks straight down on a floor of 20 x 20 m, under a sky of 0.5.
fn open_floor(reflects: bool) -> Scene {
    let mut setup = TestScene::new([0.0, 9.0, 0.0], Vec3::ZERO, []).under(Environment::even(0.5));
    setup.camera = setup.camera.orthographic(16.0);
    let mut scene = probed(&setup);
    light_meter(&mut scene, Mesh::quad(), Transform::IDENTITY.scaled([20.0; 3]), reflects);
    scene
}

fn imported(scene: &mut Scene, pose: Transform, probe: Probe, radiance: Vec3) {
    let image = Some(even_image(scene, radiance));
    scene.world.spawn((pose, Probe { image, ..probe }));
}

#[test]
fn a_box_projected_probe_reflects_its_room_as_the_path_tracer_does() {
    let error = |name: &str, setup: &TestScene, probe: Probe, limits| {
        let reference =
            setup.trace(SMALL, Quality { samples: 233, specular: 1, diffuse: 0, antialias: false });
        let mut scene = probed(setup);
        scene.settings.probes.filter = Settings::default().probes.filter;
        let center = setup.objects[0].pose.position + 3.0 * Vec3::Y;
        scene.world.spawn((Transform { position: center, ..Transform::IDENTITY }, probe));
        reference
            .assert_within(name, &baked(&scene, SMALL).image, &reference.mask(|hit| hit.object == 0), limits)
            .mean
    };
    let (chrome, boxed) = (
        painted_room(Material::chrome()),
        Probe { offset: Vec3::new(0.7, -0.5, -0.4), ..Probe::boxed([3.0; 3]) },
    );
    let projected = error("boxed probe, chrome floor", &chrome, boxed, [0.005, 0.1]);
    error("boxed probe, 5 km away", &chrome.clone().moved([3000.0, 0.0, -4000.0]), boxed, [0.005, 0.1]);
    error(
        "boxed probe, floor of roughness 0.3",
        &painted_room(Material::metal(Vec3::ONE, 0.3)),
        boxed,
        [0.055, 0.18],
    );
    let distant = error("probe with no box, chrome floor", &chrome, Probe::default(), [0.3, 2.0]);
    assert!(distant > 10.0 * projected);
}

#[test]
fn a_grid_bounces_light_as_the_path_tracer_does() {
    let mut walls = [
        Vec3::splat(0.6),
        Vec3::ZERO,
        0.1 + 0.6 * RED,
        0.1 + 0.6 * GREEN,
        Vec3::splat(0.6),
        Vec3::splat(0.6),
    ]
    .map(Material::color);
    walls[1] = Material::unlit(Vec3::ONE);
    let objects =
        [room(Vec3::ZERO, 2.0, walls), vec![Object::ball([0.0, -0.6, 0.0], 0.7, Material::color([0.7; 3]))]]
            .concat();
    let setup = TestScene::new([0.0, 0.0, 1.9], [0.0, -0.6, 0.0], objects);
    let reference =
        setup.trace([48, 27], Quality { samples: 377, specular: 1, diffuse: 5, antialias: false });
    let mut scene = probed(&setup);
    scene.settings.probes.bounces = 4;
    scene.world.spawn((ProbeGrid::new([-1.8; 3], [1.8; 3], [3; 3]),));
    reference.assert_within(
        "grid of 27, lit room",
        &baked(&scene, [48, 27]).image,
        &reference.mask(|_| true),
        [0.08, 0.25],
    );
}

#[test]
fn a_surface_blends_the_eight_probes_around_it_in_unevenly_lit_rooms() {
    let corners = (0..8).map(|corner: u32| (UVec3::splat(corner) >> UVec3::new(0, 1, 2) & 1).as_vec3());
    let glow = |corner: Vec3| {
        Vec3::new(corner.x, corner.y * corner.z, corner.element_product() * 2.0) + 0.1 * corner.z
    };
    let (origin, spacing) = (Vec3::new(-2.0, 1.0, 5.0), Vec3::new(8.0, 4.0, 6.0));
    let rooms = corners
        .clone()
        .flat_map(|corner| plain_room(origin + corner * spacing, 0.3, &Material::unlit(glow(corner))));
    let mut scene = probed(&TestScene::new(Vec3::Y, Vec3::ZERO, rooms.collect::<Vec<_>>()));
    scene.world.spawn((ProbeGrid::new(origin, spacing, [2; 3]),));

    let mut renderer = renderer();
    for (at, reflects) in [
        ([0.25, 0.5, 0.75], true),
        ([0.8, 0.7, 0.6], false),
        ([0.5, 0.2, 0.1], true),
        ([1.7, -0.4, 0.5], false),
    ] {
        let position = origin + Vec3::from(at) * spacing;
        let quad =
            light_meter(&mut scene, Mesh::quad(), Transform { position, ..Transform::IDENTITY }, reflects);
        scene.camera = Camera::looking_at(position + 0.2 * Vec3::Y, position).unwrap();
        let trilinear_weight = |corner: Vec3| {
            (1.0 - (Vec3::from(at).clamp(Vec3::ZERO, Vec3::ONE) - corner).abs()).element_product()
        };
        let expected: Vec3 = corners.clone().map(|corner| glow(corner) * trilinear_weight(corner)).sum();
        assert_near(draw_with(&mut renderer, &scene, [9, 9]).pixel(4, 4), expected, 0.005);
        scene.world.despawn(quad).unwrap();
    }
}

#[test]
fn any_number_of_nested_probes_in_even_light_give_the_same_brightness() {
    for (count, reflects) in [(0, true), (1, true), (2, false), (4, true)] {
        let mut scene = open_floor(reflects);
        for _ in 0..count {
            scene.world.spawn((Transform::at(0.0, 1.0, 0.0), Probe { blend: 2.0, ..Probe::boxed([3.0; 3]) }));
        }
        let picture = baked(&scene, [64, 64]);
        (0..64).for_each(|x| assert_near(picture.pixel(x, 32), [0.5; 3], 0.003));
    }
}

#[test]
fn a_probe_fades_into_the_sky_and_its_duplicates_change_nothing() {
    let [one, four] = [1, 4].map(|count| {
        let mut scene = open_floor(true);
        (0..count).for_each(|_| {
            imported(&mut scene, Transform::IDENTITY, Probe { blend: 2.0, ..Probe::boxed([3.0; 3]) }, RED)
        });
        let picture = baked(&scene, [128, 128]);
        assert_near(picture.at([2.9, 0.0, 0.0]), RED, 0.003);
        assert_near(picture.at([4.0, 0.0, 0.0]), RED.midpoint(Vec3::splat(0.5)), 0.04);
        assert_near(picture.at([5.1, 0.0, 0.0]), [0.5; 3], 0.003);
        (0..128).map(|x| picture.pixel(x, 64).y).collect::<Vec<_>>()
    });
    assert!(largest_step(&one) < 0.05);
    assert!(one.iter().zip(four).all(|(one, four)| (one - four).abs() < 0.002));
}

#[test]
fn a_small_box_outweighs_a_large_one_and_both_come_before_the_grid() {
    let mut scene = open_floor(false);
    imported(&mut scene, Transform::IDENTITY, Probe::boxed([5.0; 3]), RED);
    let turned = Transform::IDENTITY.rotated(Quat::from_rotation_y(90f32.to_radians()));
    imported(&mut scene, turned, Probe::boxed([2.0, 0.5, 0.5]), GREEN);
    let images = vec![(UVec3::ZERO, even_image(&mut scene, BLUE))];
    scene.world.spawn((ProbeGrid { images, ..ProbeGrid::new(Vec3::ZERO, Vec3::ONE, UVec3::ONE) },));
    let picture = baked(&scene, [64, 64]);
    assert_near(picture.at([0.0, 0.0, 1.5]), GREEN, 0.01);
    assert_near(picture.at([1.5, 0.0, 0.0]), RED, 0.01);
    assert_near(picture.at([7.0, 0.0, 0.0]), BLUE, 0.01);
}

#[test]
fn probes_with_no_box_blend_by_distance() {
    let mut scene = open_floor(true);
    imported(&mut scene, Transform::at(-4.0, 0.0, 0.0), Probe::default(), RED);
    imported(&mut scene, Transform::at(4.0, 0.0, 0.0), Probe::default(), GREEN);
    let picture = baked(&scene, [65, 65]);
    assert_near(picture.at([-4.0, 0.0, 0.0]), RED, 0.01);
    assert_near(picture.at(Vec3::ZERO), RED.midpoint(GREEN), 0.01);
}

#[test]
fn one_cell_takes_an_image_the_right_way_round_and_the_others_are_captured() {
    let mut scene = open_floor(true);
    let image = scene
        .assets
        .add(Panorama::from_directions(64, 32, |direction| if direction.y > 0.0 { RED } else { BLUE }));
    let grid = ProbeGrid::new([-4.0, 0.0, -4.0], [4.0, 1.0, 8.0], [3, 1, 2]);
    scene.world.spawn((ProbeGrid { images: vec![(UVec3::new(2, 0, 1), image)], ..grid },));
    let picture = baked(&scene, [64, 64]);
    assert_near(picture.at([5.0, 0.0, 5.0]), RED, 0.01);
    for elsewhere in [[5.0, 0.0, -5.0], [-0.2, 0.0, 5.0], [-5.0, 0.0, 5.0]] {
        assert_near(picture.at(elsewhere), [0.5; 3], 0.01);
    }
}

#[test]
fn each_bounce_is_lit_by_the_last_and_no_sky_leaks_into_a_closed_room() {
    let wall = Material { emissive: Vec3::splat(0.25), ..Material::color([0.5; 3]) };
    let mut scene = probed(
        &TestScene::new([0.0, 0.0, 1.0], Vec3::ZERO, plain_room(Vec3::ZERO, 2.0, &wall))
            .under(Environment::even(50.0)),
    );
    scene.world.spawn((ProbeGrid::new(Vec3::ZERO, Vec3::ONE, UVec3::ONE),));
    // With no coat, a wall returns exactly half.
    for wall in 0..6 {
        scene
            .world
            .insert_one(entity(&scene, wall), Reflectance { reflectivity: 0.0, ..Reflectance::default() })
            .unwrap();
    }
    for bounces in 1..=3 {
        scene.settings.probes.bounces = bounces;

        let expected: f32 = (0..=bounces).map(|bounce| 0.25 * 0.5f32.powi(bounce as i32)).sum();
        assert_near(baked(&scene, [9, 9]).pixel(4, 4), [expected; 3], 0.005);
    }
}

#[test]
fn a_probe_shows_sunlight_shadows_decals_and_mirrors() {
    let objects = [
        Object::floor(400.0, Material::color([0.5; 3])),
        Object::block([-4.0, 30.0, 0.0], [4.0, 0.1, 4.0], Material::default()),
        Object::new(Shape::Quad, [0.0, 0.01, 4.0], [4.0; 3], Material::chrome()).mirror(),
        Object::block([0.0, 20.0, 24.0], [16.0; 3], Material::unlit(BLUE)),
    ];
    let mut setup = TestScene::new([0.0, 0.1, 0.0], [0.0, 4.0, 0.0], objects);
    setup.camera = setup.camera.orthographic(2.2);
    setup.sun = Some(Sun { direction: Vec3::NEG_Y, illuminance: std::f32::consts::PI, ..Sun::default() });
    let mut scene = probed(&setup);
    scene.world.spawn((patch(4.0, 0.0, 2.5), Decal::color(RED)));
    scene.world.spawn((Transform::at(0.0, 4.0, 0.0), Probe::default()));
    let ball = light_meter(&mut scene, Mesh::sphere(), Transform::at(0.0, 4.0, 0.0).scaled([2.0; 3]), true);
    scene.world.insert_one(ball, NoShadow).unwrap();

    let picture = baked(&scene, [65, 65]);
    let toward = |x, z| picture.at(4.0 * Vec3::Y + (Vec3::new(x, -4.0, z).normalize() - Vec3::Y).normalize());
    assert_near(toward(0.0, -4.0), [0.5; 3], 0.03);
    assert_near(toward(4.0, 0.0), 0.5 * RED, 0.03);
    assert_near(toward(-4.0, 0.0), Vec3::ZERO, 0.03);
    assert_near(toward(0.0, 4.0), BLUE, 0.05);
}

#[test]
fn a_mirror_and_ssr_replace_a_probe_s_share_and_the_switch_removes_it() {
    let objects = [
        Object::floor(12.0, Material::chrome()),
        Object::block([0.0, 0.5, 0.0], Vec3::ONE, Material::unlit(RED)),
    ];
    let mut scene =
        probed(&TestScene::new([0.0, 1.2, 5.0], [0.0, 0.2, 0.0], objects).under(Environment::even(0.5)));
    imported(&mut scene, Transform::IDENTITY, Probe::default(), GREEN);
    let spots = |scene: &Scene| {
        let picture = baked(scene, SMALL);
        [picture.at([0.0, -0.5, 0.5]), picture.at([2.0, 0.0, 1.5])]
    };
    let expect = |scene: &Scene, expected: [Vec3; 2]| {
        spots(scene)
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_near(found, expected, 0.01))
    };
    expect(&scene, [GREEN, GREEN]);
    scene.settings.screen_space.max_roughness = 0.6;
    expect(&scene, [RED, GREEN]);
    scene.settings.environment_reflections = false;
    expect(&scene, [RED, Vec3::ZERO]);
    scene.world.insert_one(entity(&scene, 0), Mirror::default()).unwrap();
    expect(&scene, [RED, Vec3::splat(0.5)]);
}

#[test]
fn bad_probes_are_reported_and_the_rest_is_drawn() {
    let mut scene = open_floor(true);
    let grid = |counts: [u32; 3]| ProbeGrid::new(Vec3::ZERO, Vec3::ONE, counts);
    let gone = even_image(&mut scene, RED);
    scene.assets.remove(gone);
    scene.world.spawn((grid([2, 1, 1]),));
    let mut expected = vec![
        (scene.world.spawn((grid([1; 3]),)), Fault::SecondGrid),
        (scene.world.spawn((grid([0; 3]),)), Fault::BadGrid),
        (scene.world.spawn((grid([u32::MAX; 3]),)), Fault::TooManyProbes),
        (
            scene.world.spawn((ProbeGrid { images: vec![(UVec3::X, gone)], ..grid([1; 3]) },)),
            Fault::NoSuchCell,
        ),
        (scene.world.spawn((Probe::default(),)), Fault::NoTransform),
        (scene.world.spawn((Transform::IDENTITY, Probe::boxed(Vec3::X))), Fault::FlatBox),
        (
            scene.world.spawn((Transform::IDENTITY, Probe { image: Some(gone), ..Probe::default() })),
            Fault::NoSuchPanorama,
        ),
    ];
    expected.sort();
    let picture = draw_with(&mut renderer(), &scene, [9, 9]);
    assert_eq!(
        picture.report.problems.iter().map(|problem| (problem.entity, problem.fault)).collect::<Vec<_>>(),
        expected
    );
    assert_near(picture.pixel(4, 4), [0.5; 3], 0.003);
}
