//! Times `animate` for 1,000 characters: `cargo bench -p specula-ecs --bench animation`.
//!
//! Each has 64 joints. A clip keys all their rotations and the root's translation, 30 times a second.

use std::{sync::Arc, time::Instant};

use glam::Quat;
use hecs::{Entity, World};
use specula_ecs::*;

const JOINTS: usize = 64;

fn main() {
    let [walk, run] = [36, 22].map(cycle);
    let track = |clip: &Arc<Clip>, start| Track { start, ..Track::new(clip.clone()) };
    let mixer = |rig, tracks: &[Track]| Mixer {
        layers: vec![AnimationLayer::new(tracks.to_vec())],
        ..Mixer::new(rig)
    };
    let mut worlds = [
        (
            "Animation, one clip",
            crowd(|rig, start| Animation { start, ..Animation::new(walk.clone(), rig.targets()) }),
        ),
        ("Mixer, one clip", crowd(|rig, start| mixer(rig, &[track(&walk, start)]))),
        ("Mixer, two clips", crowd(|rig, start| mixer(rig, &[track(&walk, start), track(&run, start)]))),
    ];
    // The rows take turns, so that other load on the machine slows them alike.
    let mut times = [const { Vec::new() }; 3];
    for frame in 0..300 {
        for ((_, world), times) in worlds.iter_mut().zip(&mut times) {
            let start = Instant::now();
            assert_eq!(animate(world, frame as f32 / 60.0), []);
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    println!(
        "{:<24}{:>12}{:>12}",
        format!("{} threads", rayon::current_num_threads()),
        "median ms",
        "minimum ms"
    );
    for ((name, _), mut times) in worlds.into_iter().zip(times) {
        times.sort_by(f64::total_cmp);
        println!("{name:<24}{:>12.3}{:>12.3}", times[times.len() / 2], times[0]);
    }
}

fn cycle(keys: usize) -> Arc<Clip> {
    let channel = |target: usize, property, value: &dyn Fn(f32) -> Vec<f32>| {
        let times = Vec::from_iter((0..=keys).map(|key| key as f32 / 30.0));
        let swing = |key| (std::f32::consts::TAU * key as f32 / keys as f32 + target as f32).sin();
        let values = Vec::from_iter((0..=keys).map(swing).flat_map(value));
        Channel::new(target, property, Interpolation::Linear, times, values).expect("the keys are valid")
    };
    let turn =
        |joint| channel(joint, Property::Rotation, &|swing| Quat::from_rotation_x(swing).to_array().into());
    let bob = channel(0, Property::Translation, &|swing| vec![0.0, swing, 0.0]);
    Clip::new("cycle", (0..JOINTS).map(turn).chain([bob]).collect()).into()
}

/// The characters are out of step.
fn crowd<P: hecs::Component>(player: impl Fn(Rig, f32) -> P) -> World {
    let mut world = World::new();
    for character in 0..1000 {
        let mut parent = world.spawn((Transform::IDENTITY,));
        let joints: [Entity; JOINTS] = std::array::from_fn(|_| {
            parent = world.spawn((Transform::at(0.0, 0.1, 0.0), Parent(parent)));
            parent
        });
        let player = player(Rig::new(&world, joints), character as f32 * 0.137);
        world.spawn((player,));
    }
    world
}
