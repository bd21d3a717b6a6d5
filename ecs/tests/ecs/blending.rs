//! Mixers: weighted blends, crossfades, and masked and additive layers.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use hecs::{Entity, World};
use specula_ecs::{Interpolation::Linear, Property::*, *};

use crate::support::assert_near;

/// A chain of three joints, each 1 m above its parent. The hand has a morph weight of 1.
struct Arm {
    world: World,
    joints: [Entity; 3],
    rig: Arc<Rig>,
}

impl Arm {
    fn new() -> Self {
        let mut world = World::new();
        let mut parent = world.spawn((Transform::IDENTITY,));
        let joints = ["shoulder", "elbow", "hand"].map(|name| {
            parent = world.spawn((Transform::at(0.0, 1.0, 0.0), Parent(parent), Name(name.into())));
            parent
        });
        world.insert_one(joints[2], MorphWeights(vec![1.0])).unwrap();
        Self { rig: Rig::new(&world, joints).into(), world, joints }
    }

    fn play(&mut self, layers: &[AnimationLayer], time: f32) -> Vec<Problem> {
        self.world
            .insert_one(self.joints[0], Mixer { rig: self.rig.clone(), layers: layers.to_vec() })
            .unwrap();
        animate(&mut self.world, time)
    }

    fn pose(&mut self, layers: &[AnimationLayer], time: f32) -> [Transform; 3] {
        assert_eq!(self.play(layers, time), []);
        self.joints.map(|joint| *self.world.get::<&Transform>(joint).unwrap())
    }
}

/// Over 2 seconds, one property of each joint goes from one value to another.
fn track(property: Property, from: &[f32], to: &[f32]) -> Track {
    let channel = |joint| Channel::new(joint, property, Linear, [0.0, 2.0], [from, to].concat()).unwrap();
    let first = if property == Weights { 2 } else { 0 };
    Track::new(Clip::new("", (first..3).map(channel).collect()))
}

fn held_at(x: f32) -> Track {
    track(Translation, &[x, 0.0, 0.0], &[x, 0.0, 0.0])
}

fn turn(from: f32, to: f32) -> Track {
    track(Rotation, &Quat::from_rotation_z(from).to_array(), &Quat::from_rotation_z(to).to_array())
}

#[track_caller]
fn assert_turned(transform: Transform, expected: Quat) {
    [Vec3::X, Vec3::Y].into_iter().for_each(|axis| assert_near(transform.rotation * axis, expected * axis));
}

#[test]
fn weights_share_the_pose_and_leave_the_rest_to_the_pose_below() {
    let mut arm = Arm::new();
    for (weights, expected) in [
        ([0.25, 0.75], [7.0, 0.0, 0.0]),
        ([2.0, 6.0], [7.0, 0.0, 0.0]),
        ([0.25, 0.25], [3.0, 0.5, 0.0]),
        ([-1.0, 0.0], [0.0, 1.0, 0.0]),
    ] {
        let layer =
            AnimationLayer::new([held_at(4.0).weighted(weights[0]), held_at(8.0).weighted(weights[1])]);
        assert_near(arm.pose(&[layer], 0.0)[1].position, expected);
    }
    // Each clip has the rest pose for what it does not key.
    let tracks = [held_at(4.0), turn(1.0, 1.0), track(Weights, &[0.0], &[8.0]).weighted(2.0)];
    let [.., hand] = arm.pose(&[AnimationLayer::new(tracks)], 1.0);
    assert_near(hand.position, [1.0, 0.75, 0.0]);
    assert_turned(hand, Quat::IDENTITY.lerp(Quat::from_rotation_z(1.0), 0.25));
    assert_eq!(arm.world.get::<&MorphWeights>(arm.joints[2]).unwrap().0, [2.5]);
}

#[test]
fn rotations_blend_along_the_shorter_arc_also_opposite_the_rest_pose() {
    let layer = AnimationLayer::new([turn(3.0, 3.0), turn(-3.1, -3.1)]);
    assert_turned(Arm::new().pose(&[layer], 0.0)[0], Quat::from_rotation_z(std::f32::consts::PI - 0.05));
}

#[test]
fn a_track_is_sampled_by_exact_slerp_at_its_own_time() {
    let mut arm = Arm::new();
    for arc in [0.01, 0.6, 0.7, 3.0] {
        let late = Track { start: 10.0, offset: 0.25, speed: 0.5, ..turn(0.0, arc) };
        for (track, time, fraction) in [
            (late.clone(), 10.5, 0.25),
            (late.clone(), 14.5, 0.25),
            (Track { looping: false, ..late.clone() }, 14.5, 1.0),
            (late.at_phase(1.8), 3.0, 0.8),
        ] {
            let found = arm.pose(&[AnimationLayer::new([track])], time)[0].rotation;
            assert!(found.abs_diff_eq(Quat::from_rotation_z(arc * fraction), 2e-6), "{arc} {fraction}");
        }
    }
}

#[test]
fn a_crossfade_can_interrupt_another_and_its_times_can_be_shown_in_any_order() {
    let (mut arm, mut layer) = (Arm::new(), AnimationLayer::new([held_at(0.0)]));
    let mut x = |layer: &AnimationLayer, time| arm.pose(std::slice::from_ref(layer), time)[0].position.x;
    layer.crossfade(held_at(8.0), 1.0, 2.0);
    assert_eq!([9.0, 1.5, 0.0, 2.0].map(|time| x(&layer, time)), [8.0, 2.0, 0.0, 4.0]);
    layer.crossfade(held_at(-4.0), 2.0, 1.0);
    assert_eq!([3.0, 2.0, 2.5].map(|time| x(&layer, time)), [-4.0, 4.0, 0.0]);
    layer.crossfade(track(Translation, &[0.0; 3], &[2.0; 3]), 5.0, 0.0);
    assert_eq!((layer.tracks.len(), x(&layer, 5.5)), (2, 0.5));
}

#[test]
fn a_masked_layer_changes_a_joint_and_its_descendants() {
    let mut arm = Arm::new();
    let mask = arm.rig.mask_from(&arm.world, "elbow").unwrap();
    assert_eq!(arm.rig.mask_from(&arm.world, "knee"), None);
    for (mask, weight, expected) in
        [(mask.clone(), 1.0, [2.0, 6.0, 6.0]), (mask.inverted(), 0.5, [4.0, 2.0, 2.0])]
    {
        let upper =
            AnimationLayer { mask: Some(mask), weight: weight.into(), ..AnimationLayer::new([held_at(6.0)]) };
        let pose = arm.pose(&[AnimationLayer::new([held_at(2.0)]), upper], 0.0);
        assert_eq!(pose.map(|joint| joint.position.x), expected);
    }
}

#[test]
fn an_additive_layer_adds_the_difference_from_its_reference() {
    let mut arm = Arm::new();
    let pitch = Quat::from_rotation_x(1.0);
    let base = [held_at(2.0), track(Rotation, &pitch.to_array(), &pitch.to_array())]
        .map(|one| AnimationLayer::new([one]));
    let tracks = [
        track(Translation, &[1.0; 3], &[5.0; 3]),
        turn(0.2, 1.0),
        track(Scale, &[2.0; 3], &[6.0; 3]),
        track(Weights, &[3.0], &[5.0]),
    ];
    for (mode, position, angle, scale, weight) in [
        (LayerMode::Additive, [3.0, 1.0, 1.0], 0.2, 1.5, 1.5),
        (LayerMode::AdditiveFromRest, [3.5, 1.0, 1.5], 0.3, 2.5, 2.5),
    ] {
        let added = AnimationLayer { mode, weight: 0.5.into(), ..AnimationLayer::new(tracks.clone()) };
        let [.., hand] = arm.pose(&[&base[..], &[added]].concat(), 1.0);
        assert_near(hand.position, position);
        assert_turned(hand, pitch * Quat::from_rotation_z(angle));
        assert_near(hand.scale, [scale; 3]);
        assert_eq!(arm.world.get::<&MorphWeights>(arm.joints[2]).unwrap().0, [weight]);
    }
}

#[test]
fn bad_numbers_and_missing_targets_are_reported() {
    let mut arm = Arm::new();
    let faults = |arm: &mut Arm, track: Track| {
        Vec::from_iter(arm.play(&[AnimationLayer::new([track])], 0.0).iter().map(|problem| problem.fault))
    };
    assert_eq!(faults(&mut arm, held_at(1.0).weighted(f32::NAN)), [Fault::BadValue]);
    assert_eq!(faults(&mut arm, Track { speed: f32::INFINITY, ..held_at(1.0) }), [Fault::BadValue]);
    let stray = held_at(1.0).clip.channels()[0].retargeted(3);
    assert_eq!(faults(&mut arm, Track::new(Clip::new("", vec![stray]))), [Fault::NoSuchTarget]);
    arm.world.despawn(arm.joints[1]).unwrap();
    assert_eq!(faults(&mut arm, track(Weights, &[0.0], &[0.0])), []);
    assert_eq!(faults(&mut arm, held_at(5.0)), [Fault::NoSuchTarget]);
    assert_eq!(arm.world.get::<&Transform>(arm.joints[2]).unwrap().position.x, 5.0);
}

#[test]
fn a_joint_is_found_by_name_and_its_world_pose_is_that_of_a_frame() {
    let mut arm = Arm::new();
    arm.pose(&[AnimationLayer::new([turn(0.0, std::f32::consts::PI * 0.999)])], 1.0);
    let skin = Skin::new(arm.joints.map(|joint| (joint, Affine3A::IDENTITY)));
    let Arm { world, joints: [shoulder, elbow, hand], .. } = &mut arm;
    assert_eq!((skin.joint_named(world, "hand"), skin.joint_named(world, "foot")), (Some(*hand), None));
    let mut poses = Poses::default();
    poses.resolve(world, Vec3::ZERO);
    let pose = world_pose(world, *hand).unwrap();
    assert!(pose.abs_diff_eq(poses.place(world.entity(*hand).unwrap()).unwrap().pose, 1e-5));
    assert!(pose.translation.abs_diff_eq([-1.0, 0.0, 0.0].into(), 0.01));

    world.insert_one(*shoulder, Parent(*hand)).unwrap();
    assert_eq!(world_pose(world, *hand), Err(Fault::ParentCycle));
    world.insert_one(*elbow, WorldTransform(Affine3A::from_translation(Vec3::X))).unwrap();
    assert_near(world_pose(world, *hand).unwrap().translation, [1.0, 1.0, 0.0]);
    world.despawn(*elbow).unwrap();
    assert_eq!(
        [*hand, *elbow].map(|joint| world_pose(world, joint)),
        [Err(Fault::NoSuchParent), Err(Fault::NoTransform)]
    );
}
