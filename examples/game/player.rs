//! The player: a body of a few shapes, with the camera inside its head.

use specula::{glam::Vec3Swizzles, prelude::*};

use crate::{Result, input::Input, level::Solid, paint::Unpaintable};

const EYE_HEIGHT: f32 = 1.6;
const RADIUS: f32 = 0.4;
const SPEED: f32 = 3.5;
const MAX_PITCH: f32 = 1.3;
/// The gun's muzzle, relative to the eye.
pub const MUZZLE: Vec3 = Vec3::new(0.24, -0.24, -0.9);

struct Player {
    yaw: f32,
    pitch: f32,
    /// The metres walked, which swing the legs.
    stride: f32,
    head: Entity,
    hips: [Entity; 2],
}

pub fn spawn(world: &mut World, assets: &mut Assets) -> Entity {
    let body = world.spawn((Transform::at(0.6, 0.0, -1.0),));
    let head = world.spawn((Transform::at(0.0, EYE_HEIGHT, 0.0), Parent(body)));
    let hips = [-0.11, 0.11].map(|x| world.spawn((Transform::at(x, 0.8, 0.0), Parent(body))));
    let (ball, cube) = (assets.add(Mesh::uv_sphere(32, 16)), assets.add(Mesh::cube()));
    let [suit, dark] = [[0.9, 0.25, 0.02], [0.02, 0.025, 0.03]]
        .map(|color| assets.add(Material { roughness: 0.65, ..Material::color(color) }));
    // The eye is inside the helmet and the visor, whose back faces are culled.
    let parts = [
        (head, ball, suit, [0.0, 0.0, 0.04], [0.36, 0.36, 0.36]),
        (head, ball, dark, [0.0, 0.0, -0.04], [0.3, 0.18, 0.26]),
        (head, cube, dark, [MUZZLE.x, MUZZLE.y, MUZZLE.z + 0.15], [0.022, 0.022, 0.3]),
        (head, ball, dark, [MUZZLE.x, MUZZLE.y - 0.015, MUZZLE.z + 0.33], [0.06, 0.08, 0.3]),
        (head, ball, suit, [MUZZLE.x, MUZZLE.y + 0.05, MUZZLE.z + 0.3], [0.06, 0.06, 0.11]),
        (head, ball, suit, [MUZZLE.x, MUZZLE.y - 0.06, -0.2], [0.12, 0.12, 0.55]),
        (body, ball, suit, [0.0, 1.08, 0.05], [0.48, 0.76, 0.32]),
        (body, ball, suit, [-0.28, 1.05, 0.05], [0.13, 0.6, 0.13]),
        (hips[0], ball, dark, [0.0, -0.36, 0.05], [0.19, 0.88, 0.19]),
        (hips[1], ball, dark, [0.0, -0.36, 0.05], [0.19, 0.88, 0.19]),
    ];
    for (parent, mesh, material, [x, y, z], size) in parts {
        // The parts are on no decal layer, so that paint on a wall does not stain a player who stands by it.
        world.spawn((
            Transform::at(x, y, z).scaled(size),
            Parent(parent),
            mesh,
            material,
            Layers(0),
            Unpaintable,
        ));
    }
    world
        .insert_one(body, Player { yaw: 0.0, pitch: 0.0, stride: 0.0, head, hips })
        .expect("it was just spawned");
    body
}

pub fn walk(world: &mut World, body: Entity, input: &mut Input, dt: f32) -> Result {
    let mut player = world.get::<&mut Player>(body)?;
    let (turn, heading) = (input.turn(dt), input.heading());
    player.yaw -= turn.x;
    player.pitch = (player.pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH);
    player.stride = if heading == Vec2::ZERO { 0.0 } else { player.stride + SPEED * dt };

    let mut position = world.get::<&Transform>(body)?.position.xz();
    // Move in substeps, so that a long frame does not tunnel through a wall.
    for _ in 0..4 {
        position += Vec2::from_angle(-player.yaw).rotate(heading) * SPEED * dt / 4.0;
        position = world.query::<&Transform>().with::<&Solid>().iter().fold(position, resolve_collision);
    }
    let pose = |entity| world.get::<&mut Transform>(entity);
    *pose(body)? = Transform::at(position.x, 0.0, position.y).rotated(Quat::from_rotation_y(player.yaw));
    pose(player.head)?.rotation = Quat::from_rotation_x(player.pitch);
    for (hip, side) in player.hips.into_iter().zip([-0.5, 0.5]) {
        pose(hip)?.rotation = Quat::from_rotation_x(side * (3.0 * player.stride).sin());
    }
    Ok(())
}

pub fn camera(world: &World, body: Entity) -> Result<Camera> {
    let (pose, pitch) = (*world.get::<&Transform>(body)?, world.get::<&Player>(body)?.pitch);
    let eye = Transform { position: pose.position + Vec3::Y * EYE_HEIGHT, ..pose };
    Ok(Camera { transform: eye.rotated(pose.rotation * Quat::from_rotation_x(pitch)), ..Camera::default() }
        .with_id(body))
}

fn resolve_collision(position: Vec2, solid: &Transform) -> Vec2 {
    let (low, high) = (solid.position - solid.scale / 2.0, solid.position + solid.scale / 2.0);
    let nearest = position.clamp(low.xz(), high.xz());
    match position.distance(nearest) < RADIUS && low.y < EYE_HEIGHT {
        true => nearest + (position - nearest).normalize_or_zero() * RADIUS,
        false => position,
    }
}
