//! A ruined courtyard, with a standing mirror and wet flagstones.

use std::f32::consts::{FRAC_PI_2, TAU};

use specula::prelude::*;

use crate::{player::Obstacle, shapes::random};

/// The decal layer of the ground. Puddles are on it alone, so that they leave feet dry.
const GROUND: Layers = Layers(1);
pub const BRAZIER: Vec3 = Vec3::new(4.9, 0.0, -0.6);

pub fn spawn(world: &mut World, assets: &mut Assets) {
    let (cube, quad) = (assets.add(Mesh::cube()), assets.add(Mesh::quad()));
    let stone = assets.add(Material { roughness: 0.85, ..Material::color([0.42, 0.38, 0.33]) });
    let wet = assets.add(Material { roughness: 0.3, ..Material::color([0.17, 0.16, 0.15]) });
    let mut seed = 0;
    let mut block = |pose: Transform, material: Handle<Material>| {
        seed += 1;
        world.spawn((pose, cube, material, Tint::color([0.7 + 0.5 * random(seed); 3])));
    };

    for (x, z) in (-8..=8).flat_map(|x| (-8..=8).map(move |z| (x, z))) {
        let (at, wear) = (Vec2::new(x as f32 + 0.5 * (z % 2) as f32, z as f32) * 0.8, random(x + 31 * z));
        if at.length() < 4.8 + 1.6 * wear {
            block(Transform::at(at.x, 0.01 * wear, at.y).scaled([0.76, 0.04, 0.76]), wet);
        }
    }
    let columns = [(0.02, 6), (0.14, 2), (0.4, 1), (0.5, 5), (0.66, 7), (0.76, 3)];
    let columns = columns.map(|(turn, drums)| (Vec2::from_angle(TAU * turn) * 6.4, drums));
    for (at, drum) in columns.into_iter().flat_map(|(at, drums)| (0..drums).map(move |drum| (at, drum))) {
        let (twist, width) = (Quat::from_rotation_y(0.3 * random(drum)), if drum == 0 { 0.9 } else { 0.65 });
        block(
            Transform::at(at.x, 0.25 + 0.52 * drum as f32, at.y).rotated(twist).scaled([width, 0.5, width]),
            stone,
        );
    }
    block(Transform::at(BRAZIER.x, 0.35, BRAZIER.z).scaled([0.45, 0.7, 0.45]), stone);
    block(Transform::at(BRAZIER.x, 0.78, BRAZIER.z).scaled([0.8, 0.16, 0.8]), stone);

    let gate = Transform::at(2.0, 0.0, -2.8).rotated(Quat::from_rotation_y(-0.17));
    let in_gate = |x: f32, y: f32| Transform {
        position: gate.to_affine().transform_point3(Vec3::new(x, y, 0.0)),
        ..gate
    };
    for (x, course) in [-1.5, 1.5].into_iter().flat_map(|x| (0..6).map(move |course| (x, course as f32))) {
        block(in_gate(x, 0.27 + 0.55 * course).scaled([0.6, 0.53, 0.6]), stone);
    }
    block(in_gate(0.0, 3.52).scaled([4.0, 0.45, 0.8]), stone);
    block(in_gate(0.0, 1.65).scaled([2.4, 3.3, 0.1]), stone);
    let mut glass =
        in_gate(0.0, 1.7).rotated(gate.rotation * Quat::from_rotation_x(FRAC_PI_2)).scaled([2.4, 1.0, 3.2]);
    glass.position += gate.rotation * Vec3::Z * 0.06;
    world.spawn((glass, quad, assets.add(Material::metal([0.85, 0.9, 0.92], 0.0)), Mirror::default()));

    let posts = [-1.5, -0.75, 0.0, 0.75, 1.5].map(|x| in_gate(x, 0.0).position);
    let columns = columns.map(|(at, _)| Vec3::new(at.x, 0.0, at.y));
    for position in posts.into_iter().chain(columns).chain([BRAZIER]) {
        world.spawn((Transform { position, ..Transform::IDENTITY }, Obstacle { radius: 0.5 }));
    }
    for [x, z, width, depth] in [[1.6, -0.4, 2.2, 1.8], [-1.4, 1.8, 1.6, 1.5], [3.4, 2.2, 1.5, 1.4]] {
        let down =
            Transform::at(x, 0.0, z).rotated(Quat::from_rotation_x(-FRAC_PI_2)).scaled([width, depth, 0.1]);
        world.spawn((down, Paint { layers: GROUND, softness: 0.5, ..Paint::puddle() }));
    }
}
