//! Billboards face each view: the camera, mirrors, lights and picks.

use specula::ecs::Fault;

use crate::{kit::*, picking::pick};

/// A square with red at its top left, green at its top right, and blue below.
fn card(scene: &mut Scene, position: impl Into<Vec3>, billboard: Billboard) -> Entity {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 255, 255]];
    let color_texture = Some(blocks(scene, ColorSpace::Linear, 2, &texels));
    let ignored = Quat::from_rotation_z(1.0);
    let transform =
        Transform { position: position.into(), ..Transform::IDENTITY }.rotated(ignored).scaled([2.0; 3]);
    let card = place(scene, Mesh::quad(), Material { color_texture, ..Material::unlit(WHITE) }, transform);
    add(scene, card, billboard);
    card
}

#[track_caller]
fn assert_card(picture: &Picture, center: Vec3, right: Vec3, up: Vec3) {
    for (x, y, color) in
        [(-0.6, 0.6, RED), (0.6, 0.6, GREEN), (0.0, -0.6, BLUE), (1.3, 0.0, BLACK), (0.0, 1.3, BLACK)]
    {
        assert_near(picture.at(center + right * x + up * y), color, 0.02);
    }
}

#[test]
fn a_spherical_billboard_is_parallel_to_the_screen_and_an_upright_one_keeps_its_axis() {
    for position in [[0.0, 0.0, 6.0], [-4.0, 3.0, -3.0], [0.0, 6.0, 0.0]] {
        let mut scene = Scene { camera: eye(position, [0.0; 3]), ..stage(BLACK) };
        let [right, up] = [Vec3::X, Vec3::Y].map(|axis| scene.camera.transform.rotation * axis);
        card(&mut scene, right * 3.0, Billboard::SPHERICAL);
        card(&mut scene, right * -3.0, Billboard { roll: 90f32.to_radians(), axis: None });
        card(&mut scene, Vec3::ZERO, Billboard::UPRIGHT);
        let picture = draw(&scene);
        assert_card(&picture, right * 3.0, right, up);
        assert_card(&picture, right * -3.0, up, -right);
        if up.y > 0.5 {
            assert_card(&picture, Vec3::ZERO, right, Vec3::Y);
        }
    }
}

#[test]
fn a_mirror_sees_a_billboard_s_face_reversed_and_a_floor_shows_it_upside_down() {
    for billboard in [Billboard::SPHERICAL, Billboard::UPRIGHT] {
        let mut scene = Scene { camera: eye([0.0, 0.0, 1.0], [0.0; 3]), ..stage(BLACK) };
        wall_mirror(&mut scene);
        let behind_camera = card(&mut scene, [0.0, 0.0, 2.0], billboard);
        add(&mut scene, behind_camera, Tint::NONE);
        assert_card(&draw(&scene), behind_glass([0.0, 0.0, 2.0]), Vec3::NEG_X, Vec3::Y);
        assert!(!shared().explain(&scene.world, &scene.assets, behind_camera).is_empty());

        let mut scene = Scene { camera: eye([0.0, 2.0, 7.0], [0.0; 3]), ..stage(BLACK) };
        let mirror = floor(&mut scene, Material::chrome(), 30.0);
        add(&mut scene, mirror, Mirror::default());
        card(&mut scene, [0.0, 1.6, 0.0], billboard);
        assert_card(&draw(&scene), Vec3::new(0.0, -1.6, 0.0), Vec3::X, Vec3::NEG_Y);
    }
}

#[test]
fn a_billboard_casts_its_whole_shadow_from_any_side_and_none_on_itself() {
    for billboard in [Billboard::SPHERICAL, Billboard::UPRIGHT] {
        for position in [[0.0, 5.0, 9.0], [7.0, 5.0, 6.0], [9.0, 5.0, 0.0]] {
            let mut scene = Scene { camera: eye(position, [0.0, 1.0, -1.0]), ..stage(BLACK) };
            scene.settings.shadow_texels = 1024;
            floor(&mut scene, Material::default(), 30.0);
            scene.world.spawn((Sun { direction: Vec3::new(0.0, -1.0, -1.0), ..Sun::default() },));
            let sign = place(
                &mut scene,
                Mesh::quad(),
                Material::default(),
                Transform::at(0.0, 4.0, 0.0).scaled([2.0; 3]),
            );
            add(&mut scene, sign, billboard);
            add(&mut scene, sign, DIFFUSE_ONLY);
            let picture = draw(&scene);
            for (x, is_shaded) in [(-1.5, false), (-0.6, true), (0.6, true), (1.5, false)] {
                assert_eq!(
                    picture.at([x, 0.0, -4.0]).x < 0.05,
                    is_shaded,
                    "{billboard:?} from {position:?}, at {x}"
                );
            }
            let right = scene.camera.transform.rotation * Vec3::X * 0.6;
            let [left, right] = [-right, right].map(|side| picture.at(Vec3::Y * 4.0 + side));
            assert!(left.x > 0.1 || position[2] == 0.0);
            assert_near(left, right, 0.03);
        }
    }
}

#[test]
fn a_billboard_is_drawn_and_picked_where_only_its_turned_mesh_reaches() {
    let mut scene = Scene { camera: eye([0.0, 0.0, 6.0], [0.0; 3]).orthographic(4.0), ..stage(BLACK) };
    let tall = Transform::at(0.0, -4.0, 0.0).scaled([1.0, 1.0, 9.0]);
    let pole = place(&mut scene, Mesh::quad(), Material::unlit(RED), tall);
    add(&mut scene, pole, Billboard::UPRIGHT);
    assert_near(draw(&scene).at([0.0; 3]), RED, 1e-3);
    let hit = pick(&scene, Aim::ahead(scene.camera)).unwrap();
    assert_eq!(hit.entity, pole);
    assert_near(hit.normal, Vec3::Z, 2e-3);
}

#[test]
fn a_billboard_with_no_axis_or_no_mesh_is_reported() {
    let mut scene = stage(BLACK);
    card(&mut scene, Vec3::ZERO, Billboard { axis: Some(Vec3::ZERO), roll: 0.0 });
    scene.world.spawn((Transform::IDENTITY, Billboard::UPRIGHT));
    let faults: Vec<_> = draw(&scene).report.problems.iter().map(|problem| problem.fault).collect();
    assert_eq!(faults, [Fault::BadValue, Fault::UnsupportedBillboard]);
}
