//! Poses, boxes and cameras.

use glam::{Affine3A, Vec3};
use specula_ecs::{components::BoxError, *};

use crate::support::*;

#[test]
fn the_matrix_ignores_the_length_of_the_rotation() {
    let mut random = Random(9);
    for length in [1.0, 0.5, -3.0] {
        let pose = random.pose(Vec3::ZERO, 5.0);
        let expected = Affine3A::from_scale_rotation_translation(pose.scale, pose.rotation, pose.position);
        assert!(pose.rotated(pose.rotation * length).to_affine().abs_diff_eq(expected, 1e-5));
    }
}

#[test]
fn a_box_takes_vectors_of_any_length_and_angle() {
    let pose = Transform::projecting(
        Vec3::X,
        Vec3::new(2.0, 3.0, 4.0),
        Vec3::NEG_Y * 7.0,
        Vec3::new(0.0, 5.0, -1.0),
    );
    assert_near(pose.unwrap().to_affine().transform_point3(Vec3::new(1.0, 1.0, -1.0)), [3.0, -4.0, -3.0]);
}

#[test]
fn forward_is_kept_when_up_is_nearly_parallel() {
    let mut random = Random(10);
    for _ in 0..100 {
        let forward = random.vector(1.0).normalize();
        let up = forward + forward.any_orthonormal_vector() * 5e-6;
        let pose = Transform::facing(Vec3::ZERO, forward, up).unwrap();
        assert_near(pose.to_affine().transform_vector3(Vec3::NEG_Z), forward);
    }
}

#[test]
fn an_invalid_box_names_its_invalid_part() {
    let slant = Vec3::new(1.0, 2.0, 3.0);
    for (extents, forward, up, error) in [
        ([1.0; 3], Vec3::ZERO, Vec3::Y, BoxError::ZeroForward),
        ([1.0; 3], slant, slant * -0.7, BoxError::ParallelUp),
        ([1.0; 3], slant, Vec3::ZERO, BoxError::ParallelUp),
        ([0.0, 1.0, 1.0], slant, Vec3::Y, BoxError::Extent("across")),
        ([1.0, -1.0, 1.0], slant, Vec3::Y, BoxError::Extent("up")),
        ([1.0, 1.0, f32::NAN], slant, Vec3::Y, BoxError::Extent("along")),
    ] {
        assert_eq!(Transform::projecting(Vec3::ZERO, extents.into(), forward, up), Err(error));
    }
}

#[test]
fn depth_runs_from_one_to_zero() {
    let perspective = Camera { near: 2.0, far: 10.0, ..Scene::new().camera };
    let orthographic = Camera { near: 2.0, far: 10.0, ..perspective.orthographic(4.0) };
    for (camera, far_x) in [(perspective, 0.2), (orthographic, 1.0)] {
        let project = |z| camera.clip_from_view(2.0).project_point3(Vec3::new(4.0, 2.0, z));
        assert_near(project(-2.0), [1.0, 1.0, 1.0]);
        assert_near(project(-10.0), [far_x, far_x, 0.0]);
    }
}

#[test]
fn a_camera_can_look_straight_down() {
    let rotation = Camera::looking_at(Vec3::Y, Vec3::ZERO).unwrap().transform.rotation;
    assert_near(rotation * Vec3::NEG_Z, Vec3::NEG_Y);
    assert_near(rotation * Vec3::Y, Vec3::NEG_Z);
    assert_eq!(Camera::looking_at(Vec3::Y, Vec3::Y), Err(BoxError::ZeroForward));
}
