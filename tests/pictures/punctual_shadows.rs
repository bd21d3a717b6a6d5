//! The shadows of point and spot lights, compared with rays cast at boxes.

use specula::ecs::{ShadowBudget, views::ShadowDenial};

use crate::{
    kit::*,
    punctual_lights::{aimed, expected, night},
    shadows::{assert_no_shimmer, hits_cube},
    support::draw_with,
};

fn bulb(intensity: f32) -> PointLight {
    PointLight { range: Some(40.0), ..PointLight::new(WHITE, intensity) }
}

fn block(scene: &mut Scene, pose: Transform) -> Transform {
    place(scene, Mesh::cube(), Material::default(), pose);
    pose
}

/// Compares all the lit ground in sight with the ray-cast shadows of some cubes, except within `margin` of
/// their edges. Returns how many pixels are in shadow, and how many are not.
#[track_caller]
fn assert_shadows(scene: &Scene, light: Vec3, cubes: &[Transform], margin: f32) -> [usize; 2] {
    let (picture, mut counts) = (draw(scene), [0; 2]);
    let any = |from, along, margin| cubes.iter().any(|&cube| hits_cube(from, along, cube, margin));
    for ((found, point), (from, along)) in
        radiances(&picture).zip(ground(scene.camera)).zip(rays(scene.camera))
    {
        let Some(point) = point.filter(|&point| expected(scene, point).x > 0.02 && !any(from, along, 0.01))
        else {
            continue;
        };
        let visibility = found.x / expected(scene, point).x;
        if any(light, point - light, -margin) && any(point, light - point, -margin) {
            assert!(visibility < 0.02, "{visibility} of the light leaks to {point}");
            counts[0] += 1;
        } else if !(any(light, point - light, margin) && any(point, light - point, margin)) {
            assert!(visibility > 0.97, "only {visibility} of the light reaches {point}");
            counts[1] += 1;
        }
    }
    counts
}

#[test]
fn shadows_fall_where_they_should_for_every_light_and_camera_and_far_from_the_origin() {
    for center in [Vec3::ZERO, Vec3::new(5000.0, 0.0, -3000.0)] {
        for outer_angle in [None, Some(1.1), Some(1.5)] {
            let mut scene = night();
            scene.world.query_mut::<&mut Transform>().into_iter().for_each(|floor| floor.position = center);
            let pose = aimed(center + Vec3::new(0.2, 2.5, 0.1), [0.1, -1.0, 0.2]);
            match outer_angle {
                None => scene.world.spawn((pose, bulb(20.0))),
                Some(angle) => scene.world.spawn((pose, bulb(20.0).spot(angle - 0.1, angle))),
            };
            // The cubes' shadows cross the edges and corners of the light's cube map.
            let cubes = [[1.3, 0.0], [-1.0, 0.2], [0.1, 1.3], [1.3, -1.1], [-0.9, -1.0]].map(|[x, z]| {
                block(
                    &mut scene,
                    Transform { position: center + Vec3::new(x, 1.4, z), ..Transform::IDENTITY }
                        .scaled([0.6; 3]),
                )
            });
            let camera = eye(center + Vec3::new(1.0, 7.0, 4.0), center);
            for camera in [camera, camera.orthographic(8.0)] {
                scene.camera = camera;
                let [dark, lit] = assert_shadows(&scene, pose.position, &cubes, 0.05);
                assert!(dark > 700 && lit > 1500, "{dark} and {lit}");
            }
        }
    }
}

#[test]
fn a_point_light_casts_upward_too() {
    let mut scene = stage(BLACK);
    block(&mut scene, Transform::at(0.0, 4.5, 0.0).scaled([30.0, 1.0, 30.0]));
    block(&mut scene, Transform::at(0.5, 2.0, 0.0).scaled([0.5; 3]));
    scene.world.spawn((Transform::IDENTITY, bulb(50.0)));
    scene.camera = eye([0.0, 3.0, 0.0], [0.0, 4.0, 0.0]).orthographic(6.0);
    let picture = draw(&scene);
    assert!(picture.at([1.0, 4.0, 0.0]).x < 2e-3 && picture.at([-1.0, 4.0, 0.0]).x > 0.5);
}

#[test]
fn open_ground_has_no_acne_and_no_seam_at_any_height_of_the_light_or_size_of_map() {
    for texels in [64, 256, 1024] {
        for height in [0.1, 0.6, 3.0] {
            let mut scene = night();
            scene.settings.lamp_shadows.texels = texels;
            let pose = Transform::at(0.3, height, 0.2);
            scene.world.spawn((pose, bulb(100.0)));
            scene.camera = eye([1.0, 7.0, 4.0], [0.0; 3]);
            assert!(assert_shadows(&scene, pose.position, &[], 0.0)[1] > 5000);
        }
    }
}

#[test]
fn a_room_and_a_ball_do_not_shadow_themselves() {
    let mut scene = stage(BLACK);
    let inside = Material { double_sided: true, ..Material::default() };
    place(
        &mut scene,
        Mesh::cube(),
        inside,
        Transform::IDENTITY.rotated(Quat::from_rotation_y(0.5)).scaled([8.0, 3.0, 6.0]),
    );
    // From the light itself, all that is seen is lit.
    place(&mut scene, Mesh::sphere(), Material::default(), Transform::at(1.0, -0.5, -1.5));
    let light = scene.world.spawn((Transform::IDENTITY, bulb(10.0)));
    scene.camera = eye([0.0; 3], [1.0, -0.4, -1.0]);
    let shadowed = draw(&scene);
    add(&mut scene, light, PointLight { shadows: false, ..bulb(10.0) });
    let dimmed = radiances(&shadowed).zip(radiances(&draw(&scene))).filter(|(a, b)| a.x < 0.97 * b.x).count();
    // The ball's outline is about 160 pixels long, and the filter reaches just past it.
    assert!(dimmed < 160, "{dimmed} pixels are dimmed");
}

#[test]
fn a_shadow_reaches_the_foot_of_its_caster() {
    let mut scene = night();
    let pose = Transform::at(-2.7, 3.0, -1.2);
    scene.world.spawn((pose, bulb(60.0)));
    let cube = block(&mut scene, Transform::at(0.0, 0.1, 0.0).scaled([0.2; 3]));
    scene.camera = eye([0.5, 0.4, 0.3], [0.15, 0.0, 0.0]);
    assert!(assert_shadows(&scene, pose.position, &[cube], 0.025)[0] > 300);
    assert_near(draw(&scene).at([0.11, 0.0, 0.02]), BLACK, 0.02);
}

#[test]
fn an_edge_is_filtered_and_does_not_shimmer_as_the_camera_moves() {
    let mut scene = night();
    scene.settings.lamp_shadows.texels = 512;
    scene.world.spawn((Transform::at(0.0, 6.0, 0.0), bulb(100.0)));
    block(&mut scene, Transform::at(0.0, 3.0, 0.0).rotated(Quat::from_rotation_y(0.4)).scaled([0.25; 3]));
    assert_no_shimmer(&mut scene);
}

#[test]
fn instances_off_screen_cast_for_each_of_many_lights_in_one_pass() {
    let mut scene = night();
    let passes = draw(&scene).report.graph.passes;
    let cube = scene.assets.add(Mesh::cube());
    let positions =
        || (0..12).map(|n| Vec3::new((n % 4) as f32 * 4.0 - 6.0, 0.0, (n / 4) as f32 * 3.0 - 3.0));
    for (number, at) in (0u8..).zip(positions()) {
        // Each light has its caster on another side.
        scene.world.spawn((aimed(at.with_y(10.0), Vec3::NEG_Y), bulb(300.0).spot(0.13, 0.14)));
        let side = Vec2::from_angle(number.into()) * 0.5;
        scene.world.spawn((Transform::at(at.x + side.x, 6.0, at.z + side.y).scaled([0.3; 3]), cube));
    }
    let picture = draw(&scene);
    assert_eq!(picture.report.graph.passes, passes + 2);
    for (number, at) in (0u8..).zip(positions()) {
        let side = Vec2::from_angle(number.into());
        let side = Vec3::new(side.x, 0.0, side.y);
        assert!(picture.at(at + side).x < 2e-3 && picture.at(at - side).x > 0.4, "light {number}");
    }
}

#[test]
fn light_passes_alpha_test_holes_no_shadow_meshes_and_its_own_bulb() {
    let mut scene = night();
    let pose = Transform::at(0.0, 12.0, 0.0);
    scene.world.spawn((pose, PointLight { radius: 0.3, ..bulb(400.0) }));
    place(&mut scene, Mesh::sphere(), Material::unlit(WHITE), pose.scaled([0.6; 3]));
    let color_texture = Some(blocks(&mut scene, ColorSpace::Srgb, 2, &[[255; 4], [255, 255, 255, 0]]));
    let masked = Material { color_texture, alpha_cutoff: Some(0.5), ..Material::default() };
    place(&mut scene, Mesh::quad(), masked, Transform::at(0.0, 6.0, 0.0).scaled([2.0; 3]));
    let ghost = place(&mut scene, Mesh::cube(), Material::default(), Transform::at(2.5, 6.0, 0.0));
    add(&mut scene, ghost, NoShadow);
    let picture = draw(&scene);
    assert_near(picture.at([-1.0, 0.0, 0.0]), BLACK, 2e-3);
    for point in [Vec3::X, 5.0 * Vec3::X] {
        assert_near(picture.at(point), expected(&scene, point), 0.01);
    }
}

#[test]
fn a_shadow_that_only_a_mirror_shows_is_there() {
    let mut scene = night();
    wall_mirror(&mut scene);
    let light = PointLight { range: Some(6.0), highlight: 0.0, ..bulb(40.0) };
    scene.world.spawn((Transform::at(0.0, 4.0, 8.0), light));
    block(&mut scene, Transform::at(0.0, 2.0, 8.0).scaled([1.0, 0.1, 1.5]));
    scene.camera = eye([0.0, 5.0, 0.0], [0.0, 4.0, -3.0]);
    let (picture, open) = (draw(&scene), Vec3::new(2.0, 0.0, 8.0));
    assert_near(picture.at(behind_glass([0.0, 0.0, 8.0])), BLACK, 2e-3);
    assert_near(picture.at(behind_glass(open)), expected(&scene, open), 0.06);
}

/// Three lights in a row that leads away from the camera, each over a caster. The farthest is spawned first.
fn row(budget: ShadowBudget) -> (Scene, [Entity; 3]) {
    let mut scene = night();
    scene.settings.lamp_shadows = budget;
    scene.camera = eye([0.0, 2.0, 0.0], [0.0, 0.0, -10.0]);
    let mut lights = [-24.0, -12.0, -5.0].map(|z| {
        block(&mut scene, Transform::at(0.0, 2.4, z).scaled([2.0, 0.1, 2.0]));
        scene.world.spawn((Transform::at(0.0, 3.0, z), PointLight { range: Some(5.0), ..bulb(30.0) }))
    });
    lights.reverse();
    (scene, lights)
}

#[test]
fn a_spent_budget_leaves_the_smallest_lights_unshadowed_and_says_so() {
    let default = ShadowBudget::default();
    for (budget, why) in [
        (ShadowBudget { lamps: 2, ..default }, ShadowDenial::Lights),
        (ShadowBudget { atlas: 256, ..default }, ShadowDenial::Atlas),
    ] {
        let (scene, [.., far]) = row(budget);
        let picture = draw(&scene);
        let denied: Vec<_> =
            picture.report.denied_shadows.iter().map(|denied| (denied.entity, denied.why)).collect();
        assert_eq!(denied, [(far, why)]);
        assert_eq!(picture.report.reduced_shadows > 0, why == ShadowDenial::Atlas);
        let [near, middle, far] = [-5.0, -12.0, -24.0].map(|z| picture.at([0.0, 0.0, z]).x);
        assert!(near < 2e-3 && middle < 2e-3 && far > 0.2, "{near}, {middle}, {far}");
    }
}

#[test]
fn a_map_s_size_follows_its_light_s_screen_coverage() {
    let (scene, _) = row(ShadowBudget::default());
    let mut renderer = shared();
    let mut sides = |size| {
        draw_with(&mut renderer, &scene, size);
        let mut sides: Vec<_> = renderer.frames()[0]
            .punctual_shadows()
            .map(|(_, view, link)| (link.light, view.size.x))
            .collect();
        sides.dedup();
        sides.into_iter().map(|(_, side)| side).collect::<Vec<_>>()
    };
    assert_eq!((sides([160, 90]), sides([320, 180])), (vec![1024, 64, 64], vec![1024, 128, 64]));
}
