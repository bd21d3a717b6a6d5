//! Channels against glTF's formulas, and clips played on a world.

use std::{f32::consts::PI, sync::Arc};

use glam::{Quat, Vec3};
use hecs::{Entity, World};
use specula_ecs::{Interpolation::*, Property::*, animation::ChannelError, *};

use crate::support::assert_near;

fn sample(channel: &Channel, time: f32) -> Vec<f32> {
    let mut floats = Vec::new();
    channel.sample(time, &mut floats);
    floats
}

#[test]
fn step_and_linear_channels_clamp_at_their_ends() {
    let keys = |how| Channel::new(0, Weights, how, [1.0, 2.0, 6.0], [0.0, 8.0, 4.0, 8.0, 0.0, 0.0]).unwrap();
    let times = [-5.0, 1.0, 1.25, 2.0, 5.0, 6.0, 9.0];
    assert_eq!(times.map(|time| sample(&keys(Step), time)[0]), [0.0, 0.0, 0.0, 4.0, 4.0, 0.0, 0.0]);
    assert_eq!(times.map(|time| sample(&keys(Linear), time)[0]), [0.0, 0.0, 1.0, 4.0, 1.0, 0.0, 0.0]);
    assert_eq!(sample(&keys(Linear), 3.0), [3.0, 6.0]);
}

#[test]
fn a_spline_with_the_slopes_of_a_cubic_is_that_cubic() {
    // The slopes into the first key and out of the last have no effect.
    let cube = Channel::new(0, Weights, CubicSpline, [1.0, 3.0], [99.0, 1.0, 3.0, 27.0, 27.0, 99.0]).unwrap();
    for time in [0.0f32, 1.0, 1.5, 2.75, 3.0, 4.0] {
        assert_eq!(sample(&cube, time), [time.clamp(1.0, 3.0).powi(3)]);
    }
}

#[test]
fn rotations_take_the_shorter_arc_at_an_even_pace_and_stay_of_unit_length() {
    let [from, to] = [Quat::IDENTITY, Quat::from_rotation_z(0.8 * PI)];
    for to in [to, -to] {
        let turn =
            Channel::new(0, Rotation, Linear, [0.0, 4.0], [from, to].map(|key| key.to_array()).concat());
        let found = Quat::from_slice(&sample(&turn.unwrap(), 1.0));
        assert_near(found * Vec3::X, Quat::from_rotation_z(0.2 * PI) * Vec3::X);
    }
    let keys = [from, to].map(|key| [[0.0; 4], key.to_array(), [0.0; 4]].concat()).concat();
    let halfway = sample(&Channel::new(0, Rotation, CubicSpline, [0.0, 4.0], keys).unwrap(), 2.0);
    assert!(Quat::from_slice(&halfway).abs_diff_eq(Quat::from_rotation_z(0.4 * PI), 1e-6));
}

#[test]
fn bad_keys_are_refused() {
    let error = |how, times: &[f32], values: &[f32]| Channel::new(0, Scale, how, times, values).unwrap_err();
    assert_eq!(error(Step, &[], &[]), ChannelError::NoKeys);
    assert_eq!(error(Step, &[1.0, 0.5], &[0.0; 6]), ChannelError::BadTime(1));
    assert_eq!(error(Step, &[f32::NAN], &[0.0; 3]), ChannelError::BadTime(0));
    assert_eq!(error(CubicSpline, &[0.0, 1.0], &[0.0; 6]), ChannelError::WrongLength { floats: 6, keys: 2 });
    assert_eq!(error(Step, &[0.0, 1.0], &[0.0, 0.0, 0.0, f32::NAN, 0.0, 0.0]), ChannelError::NotFinite(1));
}

/// Over 2 seconds, target 0 goes to x = 2 and doubles, and the weight of target 1 goes to 2.
fn clip() -> Arc<Clip> {
    let line = |target, property, values: &[f32]| {
        Channel::new(target, property, Linear, [0.0, 2.0], values).unwrap()
    };
    let channels = vec![
        line(0, Translation, &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0]),
        line(1, Weights, &[0.0, 2.0]),
        line(0, Scale, &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]),
    ];
    Clip::new("slide", channels).into()
}

fn animated_entities(world: &mut World) -> [Entity; 2] {
    [world.spawn((Transform::IDENTITY,)), world.spawn((MorphWeights::default(),))]
}

#[test]
fn instances_share_a_clip_and_depend_on_the_time_alone() {
    let (mut world, clip) = (World::new(), clip());
    let puppets = [(0.0, 1.0, true), (1.0, -0.5, true), (1.0, 1.0, false)].map(|(start, speed, looping)| {
        let targets = animated_entities(&mut world);
        world.spawn((Animation { start, speed, looping, ..Animation::new(clip.clone(), targets) },));
        targets
    });
    for (time, places) in [(6.5, [0.5, 1.25, 2.0]), (-0.5, [1.5, 0.75, 0.0]), (1.5, [1.5, 1.75, 0.5])] {
        assert_eq!(animate(&mut world, time), []);
        for ([body, face], x) in puppets.into_iter().zip(places) {
            assert_eq!(
                *world.get::<&Transform>(body).unwrap(),
                Transform::at(x, 0.0, 0.0).scaled([1.0 + x / 2.0; 3])
            );
            assert_eq!(world.get::<&MorphWeights>(face).unwrap().0, [x]);
        }
    }
}

#[test]
fn a_lost_target_is_reported_and_the_rest_still_moves() {
    let mut world = World::new();
    let [body, face] = animated_entities(&mut world);
    let entity = world.spawn((Animation::new(clip(), [body, face]),));
    world.despawn(face).unwrap();
    assert_eq!(animate(&mut world, 1.0), [Problem { entity, fault: Fault::NoSuchTarget }]);
    assert_eq!(animate(&mut world, f32::NAN), [Problem { entity, fault: Fault::BadValue }]);
    assert_eq!(world.get::<&Transform>(body).unwrap().scale, Vec3::splat(1.5));
}
