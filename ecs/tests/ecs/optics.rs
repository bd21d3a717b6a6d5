//! The pure maths of mirrors.

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};
use specula_ecs::{
    geometry::{Frustum, Plane, Rect},
    views::optics::*,
    *,
};

use crate::support::*;

fn lenses() -> [Mat4; 3] {
    let camera = Scene::new().camera;
    [camera, Camera { far: 100.0, ..camera }, Camera { far: 100.0, ..camera.orthographic(20.0) }]
        .map(|camera| camera.clip_from_view(1.0))
}

fn footprint(quad: [[f32; 3]; 4]) -> Option<Footprint> {
    let lens = lenses()[0];
    Footprint::of(quad.map(Vec3::from), &Frustum::new(lens), lens, SIZE)
}

#[test]
fn a_reflection_takes_a_point_straight_across_the_plane() {
    let mut random = Random(16);
    for _ in 0..50 {
        let (on, normal, point) = (random.vector(9.0), random.vector(2.0), random.vector(9.0));
        let plane = Plane::through(on, normal).unwrap();
        assert_near(
            plane.reflection().transform_point3(point),
            point - 2.0 * (point - on).project_onto(normal),
        );
    }
    assert_eq!(Plane::through(Vec3::ONE, Vec3::ZERO), None);
}

#[test]
fn a_plane_turns_to_face_a_point_or_parallel_rays() {
    let [up, down] = [Vec3::Y, Vec3::NEG_Y].map(|normal| Plane::through(Vec3::Y * 2.0, normal).unwrap());
    for plane in [up, down] {
        assert_eq!(plane.facing(Vec4::new(0.0, 3.0, 0.0, 1.0)), up);
        assert_eq!(plane.facing(Vec4::new(0.0, 1.0, 0.0, 1.0)), down);
        assert_eq!(plane.facing(Vec4::Y), up);
    }
}

#[test]
fn a_moved_plane_keeps_its_distances() {
    let mut random = Random(17);
    let (plane, point) =
        (Plane::through(random.vector(5.0), random.vector(1.0)).unwrap(), random.vector(5.0));
    let turn = Affine3A::from_rotation_translation(random.rotation(), random.vector(5.0));
    for motion in [turn, turn * plane.reflection()] {
        let moved = plane.transformed(&motion).distance(motion.transform_point3(point));
        assert!((moved - plane.distance(point)).abs() < 1e-4);
    }
}

#[test]
fn the_oblique_projection_clips_only_what_is_behind_the_plane() {
    let mut random = Random(18);
    for lens in lenses() {
        let mut counts = [0; 2];
        for _ in 0..3000 {
            let plane = Plane::through(Vec3::NEG_Z * 20.0, random.vector(1.0) + Vec3::NEG_Z * 1.05).unwrap();
            let point = Vec3::new(
                random.between(-10.0, 10.0),
                random.between(-10.0, 10.0),
                -random.between(10.0, 99.0),
            );
            let [before, after] = [lens, oblique(lens, plane)].map(|lens| lens.project_point3(point));
            assert_eq!(before.truncate(), after.truncate());
            let kept = plane.distance(point) > 0.0;
            assert!(after.z > 0.0 && (after.z <= 1.0) == kept, "{point} has depth {}", after.z);
            counts[usize::from(kept)] += 1;
        }
        assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
    }
}

#[test]
fn a_cropped_projection_keeps_each_pixel_and_its_depth() {
    let (size, rect) = (UVec2::new(640, 360), Rect { min: UVec2::new(100, 30), size: UVec2::new(64, 200) });
    let pixel = |lens: Mat4, size: UVec2| {
        let at = lens.project_point3(Vec3::new(-3.0, 2.0, -7.0));
        ((at.truncate() * Vec2::new(0.5, -0.5) + 0.5) * size.as_vec2()).extend(at.z)
    };
    for lens in lenses() {
        assert_near(
            pixel(crop(lens, size, rect), rect.size) + rect.min.as_vec2().extend(0.0),
            pixel(lens, size),
        );
    }
}

#[test]
fn a_footprint_has_the_area_of_its_shape() {
    let diamond =
        footprint([[0.0, 0.0, -10.0], [2.0, 2.0, -10.0], [0.0, 4.0, -10.0], [-2.0, 2.0, -10.0]]).unwrap();
    assert_eq!(
        (diamond.min.round(), diamond.max.round()),
        (Vec2::new(400.0, 300.0), Vec2::new(600.0, 500.0))
    );
    assert_eq!(diamond.area.round(), 20_000.0);
}

#[test]
fn a_footprint_is_tight_across_the_near_plane() {
    let strip =
        |from, to| footprint([[-0.5, -1.0, from], [0.5, -1.0, from], [0.5, -1.0, to], [-0.5, -1.0, to]]);
    let under = strip(50.0, -5.0).unwrap();
    assert_eq!((under.min.round(), under.max.round()), (Vec2::new(250.0, 600.0), Vec2::new(750.0, 1000.0)));
    assert!((under.area - 120_000.0).abs() < 10.0, "{under:?}");
    assert_eq!(strip(50.0, 5.0), None);
}
