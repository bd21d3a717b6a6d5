//! The bounds, records and faults of meshes with wind, skins and morphs.

use glam::{Affine3A, Vec3};
use hecs::{Entity, EntityBuilder};
use specula_ecs::{extraction::Deformations, *};

use crate::support::*;

const JOINTS: usize = 6;

/// A cube with skinning weights, morph targets and wind weights.
fn deformable(random: &mut Random) -> Mesh {
    let count = Mesh::cube().vertices().len();
    let influence = |_| Influence { joint: random.below(JOINTS) as u16, weight: random.between(0.0, 3.0) };
    let influences = (0..5 * count).map(influence).collect();
    let target =
        |_| MorphTarget { positions: (0..count).map(|_| random.vector(1.0)).collect(), ..Default::default() };
    let mesh = Mesh::cube().with_morph_targets((0..2).map(target).collect()).unwrap();
    mesh.with_influences(influences).unwrap().with_sway(|vertex| vertex.position.y + 0.5).unwrap()
}

fn skeleton(scene: &mut Scene, random: &mut Random, root: Transform) -> Skin {
    let root = scene.world.spawn((root,));
    let joint = |_| {
        (
            scene.world.spawn((random.pose(Vec3::ZERO, 1.0), Parent(root))),
            random.pose(Vec3::ZERO, 0.5).to_affine(),
        )
    };
    Skin::new((0..JOINTS).map(joint))
}

/// Entities with every combination of skin, morph weights and wind, and with none.
pub fn crowd(scene: &mut Scene, count: usize) -> Vec<Entity> {
    let random = &mut Random(3);
    let mesh = scene.assets.add(deformable(random));
    let spawn = |number: usize| {
        let mut entity = EntityBuilder::new();
        entity.add(mesh).add(random.pose(Vec3::ZERO, 30.0)).add(Layers(number as u8));
        if number & 1 != 0 {
            entity.add(Wind {
                direction: random.vector(1.0),
                amplitude: random.between(-4.0, 4.0),
                ..Wind::default()
            });
        }
        if number & 2 != 0 {
            entity.add(MorphWeights(vec![random.between(-3.0, 3.0), 0.0]));
        }
        if number & 4 != 0 {
            let root = random.pose(Vec3::ZERO, 30.0);
            entity.add(skeleton(scene, random, root));
        }
        scene.world.spawn(entity.build())
    };
    (0..count).map(spawn).collect()
}

#[test]
fn bounds_hold_every_vertex_and_the_cull_agrees_with_the_verdict() {
    let mut scene = Scene::new();
    let entities = crowd(&mut scene, 256);
    let (frame, mut poses) = (scene.extract(), Poses::default());
    poses.resolve(&scene.world, Vec3::ZERO);
    let records = listed(frame.visible::<Handle<Mesh>>(), 0);
    assert!((40..128).contains(&records.len()), "{} are drawn", records.len());
    for (number, &entity) in (0..).zip(&entities) {
        let found = scene.world.entity(entity).unwrap();
        let Aabb { min, max } = poses.mesh_bounds(&scene.world, &scene.assets, found).unwrap();
        for time in [0.0, 0.6, 1.3] {
            for at in poses.vertex_positions(&scene.world, &scene.assets, found, time).unwrap() {
                assert_near(at.clamp(min, max), at);
            }
        }
        let record = records.iter().find(|record| record.tags == number);
        let verdict = frame.explain(&scene.world, &scene.assets, 0, entity).unwrap();
        assert_eq!(record.is_some(), verdict == Verdict::Drawn, "{number} is {verdict}");
        if let Some(record) = record {
            let own = record.deformation.checked_sub(1).map(|at| frame.deformations.records[at as usize]);
            let has = own.map(|own| {
                [own.wave.swing != Vec3::ZERO, own.morphs[1] - own.morphs[0] == 1, own.skinned == 1]
            });
            assert_eq!(has.unwrap_or_default(), [1, 2, 4].map(|bit| number & bit != 0));
        }
    }
}

#[test]
fn a_large_crowd_is_a_few_draws_and_the_same_at_any_thread_count() {
    let mut scene = Scene::new();
    crowd(&mut scene, 20_000);
    let [one, three] = [1, 3].map(|threads| on_threads(threads, || scene.extract()));
    assert!(contents(&one) == contents(&three));
    let [a, b] = [&one, &three].map(|frame| &frame.deformations);
    assert!((&a.records, &a.joints, &a.morphs) == (&b.records, &b.joints, &b.morphs));
    // Rigid or deformed, and of either winding.
    let meshes = one.visible::<Handle<Mesh>>();
    assert_eq!(meshes.batches(0).len(), 4);
    let deformed = meshes.batches(0).iter().filter(|batch| batch.key.deformed());
    assert_eq!(deformed.map(|batch| batch.instances.len()).sum::<usize>(), a.records.len());
}

#[test]
fn parts_share_a_palette_and_one_out_of_sight_is_not_copied() {
    let (mut scene, random) = (Scene::new(), &mut Random(1));
    let mesh = scene.assets.add(deformable(random));
    for z in [50.0, -50.0] {
        let skin = skeleton(&mut scene, random, Transform::at(0.0, 0.0, z));
        scene.world.spawn_batch((0..3).map(|_| (Transform::IDENTITY, mesh, skin.clone()))).count();
    }
    let Deformations { records, joints, .. } = scene.extract().deformations;
    assert_eq!((records.len(), joints.len()), (3, JOINTS));
    assert!(joints.iter().all(|&joint| affine(joint).translation.z < -40.0));
}

#[test]
fn a_joint_that_loses_its_parent_becomes_a_root() {
    let mut scene = Scene::new();
    let mesh = scene.assets.add(Mesh::quad().with_influences(vec![Influence::default(); 4]).unwrap());
    let root = scene.world.spawn((Transform::at(1.0, 0.0, 0.0),));
    let [joint, _] = [-5.0, -9.0].map(|z| scene.world.spawn((Transform::at(0.0, 0.0, z), Parent(root))));
    scene.world.spawn((Transform::IDENTITY, mesh, Skin::new([(joint, Affine3A::IDENTITY)])));
    let mut frame = scene.extract();
    assert_near(affine(frame.deformations.joints[0]).translation, [1.0, 0.0, -5.0]);
    scene.world.remove_one::<Parent>(joint).unwrap();
    scene.extract_into(&mut frame);
    assert_near(affine(frame.deformations.joints[0]).translation, [0.0, 0.0, -5.0]);
}

#[test]
fn deformers_that_do_not_match_their_mesh_are_reported() {
    let (mut scene, random) = (Scene::new(), &mut Random(2));
    let (mesh, cube, at) = (scene.assets.add(deformable(random)), scene.cube, Transform::at(0.0, 0.0, -5.0));
    let [skin, broken] = [(); 2].map(|()| skeleton(&mut scene, random, at));
    scene.world.despawn(broken.joints()[2].0).unwrap();
    // Another entity takes the lost joint's id.
    scene.world.spawn((at, Parent(skin.joints()[0].0)));
    let (short, world) = (Skin::new(skin.joints()[..2].iter().copied()), &mut scene.world);
    let mut expected = vec![
        (world.spawn((at, mesh, broken)), Fault::NoSuchJoint),
        (world.spawn((at, mesh, short)), Fault::TooFewJoints),
        (world.spawn((at, cube, skin)), Fault::NoInfluences),
        (world.spawn((at, mesh, MorphWeights(vec![0.0; 3]))), Fault::WrongMorphWeights),
        (world.spawn((at, mesh, MorphWeights(vec![0.0, f32::NAN]))), Fault::BadValue),
        (world.spawn((at, cube, Wind::default())), Fault::NoSway),
        (world.spawn((at, mesh, Wind { direction: Vec3::ZERO, ..Wind::default() })), Fault::BadWind),
        (world.spawn((at, mesh, Wind { wavelength: 0.0, ..Wind::default() })), Fault::BadWind),
        (world.spawn((mesh, Wind::default())), Fault::NoTransform),
    ];
    let hidden = world.spawn((at, Hidden));
    world.spawn((at, Parent(hidden), cube, Wind::default()));
    let frame = scene.extract();
    expected.sort();
    assert_eq!((problems(&frame), meshes(&frame, 0).len()), (expected.clone(), 0));
    for (entity, fault) in expected {
        assert_eq!(frame.explain(&scene.world, &scene.assets, 0, entity), Some(Verdict::Fault(fault)));
    }
}

#[test]
fn a_deformed_mirror_is_reported_and_drawn_as_a_plain_surface() {
    let mut scene = Scene::new();
    let mirror = scene.mirror([0.0, 0.0, -5.0], Vec3::Z, 2.0);
    let mesh = scene.assets.add(Mesh::quad().with_sway(|_| 1.0).unwrap());
    scene.world.insert(mirror, (mesh, Wind::default())).unwrap();
    let frame = scene.extract();
    assert_eq!((problems(&frame), frame.views.len()), (vec![(mirror, Fault::DeformedMirror)], 1));
    assert!(!frame.visible::<Handle<Mesh>>().batches(0)[0].key.mirror());
}

#[test]
fn influences_are_ordered_scaled_and_trimmed() {
    let four = [[0.0, 1.0, 3.0], [0.0; 3], [2.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    let influences = four
        .iter()
        .flat_map(|weights| (7..).zip(*weights).map(|(joint, weight)| Influence { joint, weight }));
    let mesh = Mesh::quad().with_influences(influences.collect()).unwrap();
    let strongest: Vec<_> = mesh.influences().map(|all| (all.len(), all[0].joint, all[0].weight)).collect();
    assert_eq!(strongest, [(2, 9, 0.75), (2, 7, 1.0), (2, 7, 1.0), (2, 9, 1.0)]);
}

#[test]
fn bad_streams_and_lists_are_refused() {
    let (quad, vertices) = (Mesh::quad, || Mesh::quad().vertices().to_vec());
    let target = MorphTarget { normals: vec![Vec3::X; 3], ..Default::default() };
    let sparse = |vertices: &[u32], by: f32| {
        let offsets = MorphTarget { positions: vec![Vec3::splat(by); 2], ..Default::default() };
        quad().with_sparse_morph_targets(vec![specula_ecs::SparseMorphTarget {
            vertices: vertices.into(),
            offsets,
        }])
    };
    for (result, message) in [
        (sparse(&[1, 4], 1.0), "index 4 is out of range"),
        (sparse(&[2, 1], 1.0), "vertex 1 twice, or out of order"),
        (sparse(&[1], 1.0), "2 morph offsets do not fit 1"),
        (sparse(&[1, 3], f32::NAN), "morph offsets of vertex 1"),
        (quad().with_influences(vec![Influence::default(); 6]), "6 influences do not fit 4 vertices"),
        (quad().with_influences(Vec::new()), "0 influences do not fit"),
        (quad().with_influences(vec![Influence { joint: 0, weight: -1.0 }; 4]), "influences of vertex 0"),
        (quad().with_morph_targets(vec![target]), "3 morph offsets do not fit"),
        (quad().with_sway(|vertex| 1.0 / (1.0 - vertex.uv[0].y)), "wind weights of vertex 2"),
        (Mesh::of(Topology::Lines, vertices(), vec![0, 1, 2]), "whole lines"),
        (Mesh::of(Topology::Points, vertices(), Vec::new()), "no points"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "`{error}` does not say `{message}`");
    }
    assert_eq!(Mesh::of(Topology::Points, vertices(), vec![0, 2, 1]).unwrap().facets(), []);
}
