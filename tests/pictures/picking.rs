//! GPU picking agrees with the rendered image.

use std::task::Poll;

use specula::{Error, Hit, ecs::Influence, glam::Affine3A};

use crate::kit::*;

pub fn pick(scene: &Scene, aim: Aim) -> Option<Hit> {
    let mut renderer = shared();
    renderer.settings = scene.settings;
    renderer.pick(&scene.world, &scene.assets, aim).unwrap().wait().unwrap()
}

/// Compares the pick of each pixel of a row with the unlit colour that is drawn there.
#[track_caller]
fn assert_row_agrees(scene: &Scene, y: u32, colors: &[(Entity, Vec3)]) {
    let picture = draw(scene);
    let mut all_picked = Vec::new();
    for x in 0..SIZE[0] {
        let picked = pick(scene, Aim::new(scene.camera, SIZE, [x, y])).map(|hit| hit.entity);
        let drawn = colors.iter().find(|(_, color)| color.abs_diff_eq(picture.pixel(x, y), 0.01));
        assert_eq!(picked, drawn.map(|&(entity, _)| entity), "at {x}");
        all_picked.extend(picked);
    }
    assert!(colors.iter().all(|(entity, _)| all_picked.contains(entity)), "the row misses some");
}

#[test]
fn a_hit_has_the_entity_the_point_and_the_normal_with_any_camera_and_far_from_the_origin() {
    for (offset, orthographic) in [(0.0, false), (0.0, true), (4096.0, false)] {
        let (mut scene, middle) = (stage(BLUE), Vec3::X * offset);
        let tilt = Quat::from_rotation_z(0.3);
        let slope = Transform::at(offset, 0.0, 0.0).rotated(tilt).scaled([40.0, 1.0, 30.0]);
        let ground = place(&mut scene, Mesh::quad(), Material::default(), slope);
        let camera = eye(middle + Vec3::new(1.0, 5.0, 3.0), middle);
        let camera = if orthographic { camera.orthographic(4.0) } else { camera };
        for [x, y] in [[0, 89], [131, 17], [80, 45]] {
            let (from, along) = rays(camera).nth((y * SIZE[0] + x) as usize).unwrap();
            let (hit, normal) = (pick(&scene, Aim::new(camera, SIZE, [x, y])).unwrap(), tilt * Vec3::Y);
            assert_eq!(hit.entity, ground);
            assert_near(hit.position, from - along * (from - middle).dot(normal) / along.dot(normal), 3e-3);
            assert_near(hit.normal, normal, 2e-3);
        }
        assert_near(pick(&scene, Aim::ahead(camera)).unwrap().position, middle, 3e-3);
    }
}

#[test]
fn silhouettes_cut_outs_and_hidden_sides_are_as_drawn() {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.3, 5.0, 0.0], [0.3, 0.0, 0.0]);
    let bars = blocks(
        &mut scene,
        ColorSpace::Srgb,
        4,
        &[[255; 4], [255, 255, 255, 0], [255; 4], [255, 255, 255, 0]],
    );
    let fence = Material { color_texture: Some(bars), alpha_cutoff: Some(0.5), ..Material::unlit(GREEN) };
    let fence = place(&mut scene, Mesh::quad(), fence, Transform::at(0.0, 2.0, 0.0).scaled([3.0; 3]));
    let ball =
        place(&mut scene, Mesh::uv_sphere(12, 6), Material::unlit(RED), Transform::IDENTITY.scaled([3.0; 3]));
    let child = place(
        &mut scene,
        Mesh::cube(),
        Material::unlit(BLUE),
        Transform::at(1.1, 0.0, 0.0).scaled([-0.3; 3]),
    );
    add(&mut scene, child, Parent(ball));
    let lid = Transform::at(0.0, 3.0, 0.0).scaled([20.0; 3]);
    place(&mut scene, Mesh::quad(), Material::unlit(WHITE), lid.rotated(Quat::from_rotation_x(3.1)));
    let hidden = place(&mut scene, Mesh::quad(), Material::unlit(WHITE), lid);
    add(&mut scene, hidden, Hidden);
    assert_row_agrees(&scene, 47, &[(fence, GREEN), (ball, RED), (child, BLUE)]);
}

#[test]
fn glass_is_picked_unless_the_filter_sees_through_it() {
    let mut scene = stage(BLUE);
    let ground = floor(&mut scene, Material::default(), 4.0);
    let blended = Material { blended: true, alpha: 0.3, ..Material::default() };
    let glass = Material { transmission: 1.0, ..Material::default() };
    let [blended, glass] = [(blended, 1.0), (glass, 2.0)]
        .map(|(material, y)| place(&mut scene, Mesh::quad(), material, Transform::at(0.0, y, 0.0)));
    let (mut renderer, layers) = (shared(), [glass, blended, ground]);
    for skipped in 0..=3 {
        let wanted = |entity| layers[skipped..].contains(&entity);
        let pick =
            renderer.pick_among(&scene.world, &scene.assets, Aim::ahead(scene.camera), wanted).unwrap();
        assert_eq!(pick.wait().unwrap().map(|hit| hit.entity), layers.get(skipped).copied());
    }
}

#[test]
fn more_meshes_in_a_pixel_than_one_pass_numbers() {
    let mut scene = stage(BLUE);
    let speck = scene.assets.add(Mesh::quad());
    let stack: Vec<_> = scene
        .world
        .spawn_batch((0..70_000).map(|_| (Transform::IDENTITY.scaled([0.004; 3]), speck)))
        .collect();
    for (height, number) in [(1.0, 65_534), (2.0, 69_000), (3.0, 300)] {
        scene.world.get::<&mut Transform>(stack[number]).unwrap().position.y = height;
        assert_eq!(pick(&scene, Aim::ahead(scene.camera)).unwrap().entity, stack[number]);
    }
}

#[test]
fn a_poll_gives_the_world_as_it_was_when_asked() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    let ground = floor(&mut scene, Material::default(), 4.0);
    let pick = renderer.pick(&scene.world, &scene.assets, Aim::ahead(scene.camera)).unwrap();
    scene.world.clear();
    GPU.0.poll(specula::wgpu::PollType::wait_indefinitely()).unwrap();
    // Another test's thread may be the one that delivers the result.
    let answer = (0..5000).find_map(|_| match pick.poll() {
        Poll::Ready(answer) => Some(answer),
        Poll::Pending => {
            std::thread::sleep(std::time::Duration::from_millis(1));
            None
        }
    });
    assert_eq!(answer.unwrap().unwrap().unwrap().entity, ground);

    let outside = renderer.pick(&scene.world, &scene.assets, Aim::new(scene.camera, SIZE, [160, 0]));
    assert!(matches!(outside, Err(Error::Pixel { .. })));
}

#[test]
fn an_awaited_pick_arrives_with_no_polling_by_the_caller() {
    let mut scene = stage(BLUE);
    let ground = floor(&mut scene, Material::default(), 4.0);
    let [hit, miss] = [true, false].map(|wanted| {
        shared().pick_among(&scene.world, &scene.assets, Aim::ahead(scene.camera), |_| wanted).unwrap()
    });
    let results = pollster::block_on(async { [hit.await.unwrap(), miss.await.unwrap()] });
    assert_eq!(results.map(|hit| hit.map(|hit| hit.entity)), [Some(ground), None]);
}

#[test]
fn wind_and_skins_are_picked_where_they_are_drawn() {
    let mut scene = crate::support::scene(
        "camera = { position = [0, 5, 0], up = [0, 0, -1], ortho_height = 9 }
        [[object]]
        shape = 'quad'
        position = [-4, 0, 0]
        material = { color = [1, 0, 0], unlit = true }
        wind = { amplitude = 3, frequency = 0.25, wavelength = 1e6, free_end = [0, 0, 1], stiffness = 1 }",
    );
    scene.set_time(1.0);
    let flag = scene.world.query_mut::<(Entity, &Wind)>().into_iter().next().unwrap().0;
    let bound = vec![Influence { joint: 0, weight: 1.0 }; Mesh::cube().vertices().len()];
    let limb = place(
        &mut scene,
        Mesh::cube().with_influences(bound).unwrap(),
        Material::unlit(GREEN),
        Transform::IDENTITY,
    );
    let joint = scene.world.spawn((Transform::at(4.0, 0.0, 0.0),));
    add(&mut scene, limb, Skin::new([(joint, Affine3A::IDENTITY)]));
    assert_row_agrees(&scene, 48, &[(flag, RED), (limb, GREEN)]);
    assert_eq!([40, 80].map(|x| pick(&scene, Aim::new(scene.camera, SIZE, [x, 48]))), [None; 2]);
}
