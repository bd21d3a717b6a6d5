//! SSAO (GTAO), on white objects under a white sky, where a pixel's value is its ambient visibility.

use crate::{depth_of_field::disc_segment, kit::*, support::draw_with};

fn occluded(camera: Camera, radius: f32) -> Scene {
    let mut scene = Scene { camera, ..stage(WHITE) };
    scene.settings.ambient_occlusion = Some(AmbientOcclusion { radius, strength: 1.0 });
    white(&mut scene, Mesh::quad(), Transform::IDENTITY.scaled([400.0; 3]));
    scene
}

fn white(scene: &mut Scene, mesh: Mesh, transform: Transform) {
    let entity = place(scene, mesh, Material::color(WHITE), transform);
    add(scene, entity, DIFFUSE_ONLY);
}

/// A wall with its face in the plane z = 0.
fn wall(scene: &mut Scene) {
    white(scene, Mesh::cube(), Transform::at(0.0, 0.0, -1.0).scaled([40.0, 40.0, 2.0]));
}

/// A wall within the radius hides a circular segment of the projected hemisphere. Occlusion of radius 1 fades
/// from 0.5 on.
#[track_caller]
fn assert_beside_wall(found: Vec3, metres: f32) {
    let [minimum, maximum] = [1.0, 0.45].map(|reach| 1.0 - disc_segment(metres / reach));
    assert!((minimum..maximum).contains(&found.x), "{found} is not between {minimum} and {maximum}");
}

#[test]
fn a_flat_floor_and_a_ball_far_above_it_get_no_occlusion_and_cast_no_halo() {
    let grazing = eye([1.0, 2.0, 6.0], [0.0, 2.0, 0.0]);
    for camera in [grazing, eye([2.0, 7.0, 2.0], [0.0; 3]), eye([3.0, 6.0, 5.0], [0.0; 3]).orthographic(8.0)]
    {
        let mut scene = occluded(camera, 1.0);
        white(&mut scene, Mesh::sphere(), Transform::at(0.0, 2.1, 0.0).scaled([2.0; 3]));
        radiances(&draw(&scene)).for_each(|found| assert_near(found, WHITE, 5e-3));
    }
}

#[test]
fn the_foot_of_a_wall_has_half_its_sky_and_is_free_of_noise() {
    let slanted = eye([0.0, 3.0, 3.0], [0.0; 3]);
    for camera in [slanted, slanted.orthographic(4.0)] {
        let mut scene = occluded(camera, 2.0);
        wall(&mut scene);
        let picture = draw_with(&mut shared(), &scene, [160, 270]);
        for point in [[0.0, 0.0, 0.1], [0.0, 0.1, 0.0]] {
            assert_near(picture.at(point), [0.55; 3], 0.06);
        }
        for (x, y) in (70..90).flat_map(|x| (80..190).map(move |y| (x, y))) {
            assert_near(picture.pixel(x, y), picture.pixel(x + 1, y), 0.015);
        }
    }
}

#[test]
fn the_radius_is_in_metres_at_any_resolution_and_strength_is_a_power() {
    let mut scene = occluded(eye([0.0, 3.0, 3.0], [0.0; 3]), 1.0);
    wall(&mut scene);
    let near = [0.0, 0.0, 0.4];
    let [coarse, fine] = [2, 4].map(|scale| draw_with(&mut shared(), &scene, SIZE.map(|side| side * scale)));
    assert_beside_wall(fine.at(near), 0.4);
    assert_near(fine.at(near), coarse.at(near), 0.03);
    assert_near(fine.at([0.0, 0.0, 1.05]), WHITE, 5e-3);

    let once = draw(&scene).at(near);
    scene.settings.ambient_occlusion = Some(AmbientOcclusion { radius: 1.0, strength: 2.0 });
    assert_near(draw(&scene).at(near), once * once, 5e-3);
}

#[test]
fn occlusion_shows_in_a_mirror_and_does_not_dim_emission() {
    let mut scene = occluded(eye([0.0, 4.0, 0.0], behind_glass([0.0, 0.0, 1.0])), 1.0);
    wall_mirror(&mut scene);
    let glowing = Material { emissive: BLUE, ..Material::color(BLACK) };
    let block =
        place(&mut scene, Mesh::cube(), glowing, Transform::at(0.0, 0.0, 2.0).scaled([4.0, 4.0, 2.0]));
    add(&mut scene, block, DIFFUSE_ONLY);
    let picture = draw_with(&mut shared(), &scene, [160, 360]);
    assert_beside_wall(picture.at(behind_glass([0.0, 0.0, 0.8])), 0.2);
    assert_near(picture.at(behind_glass([0.0, 0.15, 1.0])), BLUE, 0.01);
}
