//! Mesh decals that are baked on entities as they are posed, and then follow them.

use glam::{Quat, Vec3};
use hecs::Entity;
use specula_ecs::*;

use crate::{queries::limb, support::*};

/// Bakes a decal straight down, and spawns its parts.
fn bake(scene: &mut Scene, center: [f32; 3], half_extent: f32) -> Vec<Entity> {
    let pose = Transform::projecting(center.into(), Vec3::splat(half_extent), -Vec3::Y, -Vec3::Z).unwrap();
    let parts =
        SceneBvh::default().query(&scene.world, &scene.assets, 0.0).bake_decal(pose, 0.1, Layers::ALL);
    parts.into_iter().map(|part| part.spawn(&mut scene.world, &mut scene.assets, scene.chrome)).collect()
}

fn positions(scene: &Scene, entity: Entity, time: f32) -> Vec<Vec3> {
    let mut poses = Poses::default();
    poses.resolve(&scene.world, Vec3::ZERO);
    poses.vertex_positions(&scene.world, &scene.assets, scene.world.entity(entity).unwrap(), time).unwrap()
}

fn bounds(scene: &Scene, entity: Entity, time: f32) -> [Vec3; 2] {
    let Aabb { min, max } = Aabb::around(positions(scene, entity, time)).unwrap();
    [min, max]
}

#[test]
fn a_decal_is_baked_where_the_mesh_is_now_and_follows_its_morphs_and_joints() {
    let mut scene = Scene::new();
    let (limb, joints) = limb(&mut scene, 4);
    let pose = |scene: &mut Scene, x: f32, weight: f32| {
        joints.iter().for_each(|&joint| scene.world.insert_one(joint, Transform::at(x, 0.0, 0.0)).unwrap());
        scene.world.insert_one(limb, MorphWeights(vec![weight])).unwrap();
    };
    pose(&mut scene, 7.0, 3.0);
    assert_eq!(bake(&mut scene, [0.0; 3], 0.2), []);
    let [decal] = bake(&mut scene, [7.1, 3.0, 0.0], 0.2)[..] else { panic!() };
    pose(&mut scene, -2.0, 0.5);
    let [min, max] = bounds(&scene, decal, 0.0);
    assert_near(min, [-2.1, 0.502, -0.2]);
    assert_near(max, [-1.7, 0.502, 0.2]);

    scene.camera = Camera::looking_at([-2.0, 5.0, 0.0], [-2.0, 0.0, 0.0]).unwrap();
    let frame = scene.extract();
    assert_eq!(problems(&frame), []);
    assert_eq!(Vec::from_iter(frame.deformations.morphs.iter().map(|morph| morph.weight)), [0.5; 2]);

    // The decal shields its receiver neither from rays nor from the next decal.
    let mut bvh = SceneBvh::default();
    let hit = bvh.query(&scene.world, &scene.assets, 0.0).cast(Ray::new([-1.9, 5.0, 0.0], -Vec3::Y));
    assert_eq!(hit.unwrap().entity, limb);
    assert_eq!(bake(&mut scene, [-1.9, 0.5, 0.0], 0.1).len(), 1);
}

#[test]
fn a_decal_stays_above_a_long_triangle_whose_ends_have_different_joints() {
    for angle in [-1.0, 1.0] {
        let mut scene = Scene::new();
        let (limb, [_, forearm]) = limb(&mut scene, 1);
        let [decal] = bake(&mut scene, [0.0; 3], 0.2)[..] else { panic!() };
        scene.world.insert_one(forearm, Transform::IDENTITY.rotated(Quat::from_rotation_z(angle))).unwrap();
        let corners = positions(&scene, limb, 0.0);
        let normal = (corners[2] - corners[0]).cross(corners[1] - corners[0]).normalize();
        for position in positions(&scene, decal, 0.0) {
            let height = (position - corners[0]).dot(normal);
            assert!((0.0015..0.0021).contains(&height), "{height}");
        }
    }
}

#[test]
fn a_decal_takes_its_receiver_s_wind_as_that_changes() {
    let mut scene = Scene::new();
    let flag = scene.assets.add(Mesh::quad().with_sway(|vertex| vertex.uv[0].x).unwrap());
    let wind = Wind { direction: Vec3::Y, wavelength: f32::INFINITY, ..Wind::default() };
    let flag = scene.world.spawn((Transform::IDENTITY, flag, wind));
    let [decal] = bake(&mut scene, [0.0; 3], 0.25)[..] else { panic!() };
    scene.world.get::<&mut Wind>(flag).unwrap().amplitude = 2.0;
    let [min, max] = bounds(&scene, decal, 0.5);
    assert_near(min, [-0.25, 0.502, -0.25]);
    assert_near(max, [0.25, 1.502, 0.25]);
}

#[test]
fn only_the_instances_and_meshes_in_the_box_are_read() {
    let mut scene = Scene::new();
    let far = scene.assets.add(Mesh::sphere());
    scene.world.spawn((Transform::at(0.0, 0.0, 3.0), far));
    let posts = [0.0, 4.0].map(|x| (Transform::at(x, 0.0, 0.0).scaled([2.0; 3]), scene.cube, scene.chrome));
    scene.world.spawn((Transform::at(0.0, -1.0, 0.0), Instances::new(posts).unwrap()));
    let [decal] = bake(&mut scene, [4.0, 0.0, 0.0], 0.5)[..] else { panic!() };
    let [min, max] = bounds(&scene, decal, 0.0);
    assert_near(min, [3.5, 0.002, -0.5]);
    assert_near(max, [4.5, 0.002, 0.5]);
    assert!(scene.assets.get(far).unwrap().built_bvh().is_none());
}

#[test]
fn a_decal_across_a_hard_edge_has_no_crack() {
    let over_edge =
        Transform::projecting([0.5, 0.5, 0.0].into(), Vec3::splat(0.2), [-1.0, -1.0, 0.0].into(), Vec3::Z);
    let decal =
        bake_decal(&Mesh::cube(), glam::Affine3A::IDENTITY, over_edge.unwrap().to_affine(), 0.1).unwrap();
    for normal in [Vec3::X, Vec3::Y] {
        let face = decal.iter_vertices().filter(|vertex| vertex.normal == normal);
        let bounds = Aabb::around(face.map(|vertex| vertex.position)).unwrap();
        assert_near(bounds.max, [0.502, 0.502, 0.2]);
        assert!((bounds.min.dot(normal) - 0.502).abs() < 1e-5);
    }
}
