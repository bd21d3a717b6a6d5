//! Back-to-front sorting of translucent meshes.

use glam::Vec3;
use specula_ecs::*;

use crate::support::*;

/// For several camera positions around the origin, the widths of some translucent cubes in draw order.
fn orders(cubes: &[(Vec3, Vec3)], distance: f32) -> Vec<Vec<f32>> {
    let mut scene = Scene::new();
    let blended = scene.assets.add(Material { blended: true, alpha: 0.5, ..Material::default() });
    for &(position, scale) in cubes {
        scene.cube((Transform { position, scale, ..Transform::IDENTITY }, blended));
    }
    let from = |turn: u8| {
        let (sine, cosine) = (0.4 * f32::from(turn)).sin_cos();
        scene.camera = Camera::looking_at(Vec3::new(sine, 0.2, cosine) * distance, Vec3::ZERO).unwrap();
        let frame = scene.extract();
        let width = |&number: &u32| frame.visible::<Handle<Mesh>>().record(number).pose.0[0].x;
        frame.translucents(0).instances.iter().map(width).collect()
    };
    (0..16).map(from).collect()
}

#[test]
fn concentric_crossing_boxes_keep_their_order_as_the_eye_moves() {
    let cross = [(Vec3::ZERO, Vec3::new(3.0, 1.0, 1.0)), (Vec3::ZERO, Vec3::new(1.0, 2.0, 1.0))];
    assert_eq!(orders(&cross, 10.0), [[1.0, 3.0]; 16]);
}

#[test]
fn a_shell_is_blended_over_its_contents_unless_the_eye_is_inside() {
    let shell_of = |side: f32| [(Vec3::ZERO, Vec3::splat(side)), (Vec3::X * 0.4, Vec3::ONE)];
    assert_eq!(orders(&shell_of(4.0), 10.0), [[1.0, 4.0]; 16]);
    assert_eq!(orders(&shell_of(40.0), 10.0), [[40.0, 1.0]; 16]);
}
