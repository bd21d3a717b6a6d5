//! An invalid entity is reported, and the rest of the frame is drawn.

use glam::{Quat, Vec3};
use specula_ecs::{components::CameraError, *};

use crate::support::*;

const AHEAD: Transform = Transform::at(0.0, 0.0, -10.0);

#[test]
fn a_pose_that_is_not_finite_does_not_affect_neighbouring_rows() {
    let mut bad = vec![AHEAD.rotated(Quat::NAN), AHEAD.rotated(Quat::from_array([0.0; 4]))];
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for axis in 0..3 {
            let (mut moved, mut scaled) = (AHEAD, AHEAD);
            (moved.position[axis], scaled.scale[axis]) = (value, value);
            bad.extend([moved, scaled]);
        }
    }
    let mut scene = Scene::new();
    let root = scene.world.spawn(());
    let mut each_form = |pose: Transform| {
        [
            scene.cube((pose,)),
            scene.cube((WorldTransform(pose.to_affine()),)),
            scene.cube((pose, Parent(root))),
        ]
    };
    let mut expected = Vec::new();
    for &pose in &bad {
        each_form(AHEAD);
        expected.extend(each_form(pose).map(|entity| (entity, Fault::NotFinite)));
    }
    let frame = scene.extract();
    assert_eq!(problems(&frame), expected);
    assert_eq!(meshes(&frame, 0), vec![AHEAD.to_affine(); 3 * bad.len()]);
}

#[test]
fn missing_parts_are_named() {
    let (mut scene, mut other) = (Scene::new(), Assets::default());
    let (mesh, material) = (scene.assets.add(Mesh::cube()), scene.assets.add(Material::default()));
    scene.assets.remove(mesh);
    scene.assets.remove(material);
    // Their slots are filled again, and the other store's handles name slots that exist.
    let kept = (AHEAD, scene.assets.add(Mesh::cube()), scene.assets.add(Material::default()));
    let flat = AHEAD.scaled([1.0, 0.0, 1.0]);
    let expected = [
        (scene.world.spawn((AHEAD, mesh)), Fault::NoSuchMesh),
        (scene.world.spawn((AHEAD, other.add(Mesh::cube()))), Fault::NoSuchMesh),
        (scene.cube((AHEAD, material)), Fault::NoSuchMaterial),
        (scene.cube((AHEAD, other.add(Material::default()))), Fault::NoSuchMaterial),
        (scene.cube(()), Fault::NoTransform),
        (scene.world.spawn((flat, Decal::default())), Fault::FlatBox),
        (scene.world.spawn((flat, Reflective::default())), Fault::FlatBox),
    ];
    scene.world.spawn(kept);
    let frame = scene.extract();
    assert_eq!(problems(&frame), expected);
    assert_eq!(meshes(&frame, 0).len(), 1);
}

#[test]
fn a_mirror_that_cannot_reflect_is_still_drawn() {
    let mut scene = Scene::new();
    let (sphere, unlit) = (scene.assets.add(Mesh::sphere()), scene.assets.add(Material::unlit(Vec3::ONE)));
    let expected = [
        (scene.world.spawn((AHEAD, sphere, Mirror::default())), Fault::NoFlatFace),
        (scene.cube((AHEAD, unlit, Mirror::default())), Fault::UnlitMirror),
    ];
    let frame = scene.extract();
    assert_eq!(problems(&frame), expected);
    assert_eq!((frame.views.len(), meshes(&frame, 0).len()), (1, 2));
}

#[test]
fn the_valid_suns_are_listed_from_the_brightest() {
    let mut scene = Scene::new();
    let sun = |illuminance| (Sun { illuminance, ..Default::default() },);
    let [_, _, broken, _] = [2.0, 5.0, f32::NAN, 1.0].map(|lux| scene.world.spawn(sun(lux)));
    let sky = scene.world.spawn((Sky::even(Vec3::NAN),));
    let frame = scene.extract();
    assert_eq!(problems(&frame), [(broken, Fault::BadLight), (sky, Fault::BadLight)]);
    assert_eq!(frame.suns().map(|sun| sun.illuminance).collect::<Vec<_>>(), [5.0, 2.0, 1.0]);
    assert_eq!((frame.sun.unwrap().illuminance, frame.sky), (5.0, Sky::default()));
}

#[test]
fn an_invalid_camera_is_refused() {
    let Scene { world, assets, camera, settings, .. } = Scene::new();
    let fov = |fov| Camera { projection: Projection::Perspective { fov }, ..camera };
    for (camera, error) in [
        (Camera { transform: Transform::at(f32::NAN, 0.0, 0.0), ..camera }, CameraError::Pose),
        (fov(0.0), CameraError::FieldOfView),
        (fov(55.0), CameraError::FieldOfView),
        (Camera { near: 0.0, ..camera }, CameraError::Range),
        (Camera { far: 0.01, ..camera }, CameraError::Range),
        (camera.orthographic(0.0), CameraError::Orthographic),
        (Camera { far: f32::INFINITY, ..camera.orthographic(1.0) }, CameraError::Orthographic),
    ] {
        assert_eq!(Frame::default().extract(&world, &assets, &camera, SIZE, &settings), Err(error));
    }
}

#[test]
fn a_decal_or_box_that_is_not_finite_is_reported() {
    let mut scene = Scene::new();
    scene.world.spawn((Transform::at(0.0, 0.0, -10.0), Decal { opacity: f32::NAN, ..Default::default() }));
    scene
        .world
        .spawn((Transform::at(0.0, 0.0, -10.0), Reflective { strength: f32::NAN, ..Default::default() }));
    assert_eq!(problems(&scene.extract()).len(), 2);
}
