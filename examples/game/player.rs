//! The player: blends from standing to walking to running by their speed, and carries a torch in a masked layer.

use specula::{glam::Vec3Swizzles, prelude::*};

use crate::{
    Result,
    body::{self, Colors},
    clips, fire,
    game::Controls,
    terrain,
};

const WALK_SPEED: f32 = 1.6;
const RUN_SPEED: f32 = 5.0;
const ACCELERATION: f32 = 9.0;
const RADIUS: f32 = 0.3;
/// The layers of the player's mixer.
const GAIT: usize = 0;
const THROW: usize = 2;

/// Keeps the player out of a circle around the entity.
pub struct Obstacle {
    pub radius: f32,
}

pub struct Player {
    pub entity: Entity,
    pub position: Vec3,
    velocity: Vec2,
    /// The place in the cycle of two steps, from 0 to 1. Both gaits share it, so the feet stay in step as they blend.
    phase: f32,
}

impl Player {
    pub fn spawn(world: &mut World, assets: &mut Assets, position: Vec3) -> Result<Self> {
        let colors =
            Colors { skin: [0.6, 0.36, 0.24], tunic: [0.5, 0.04, 0.03], leather: [0.1, 0.05, 0.025] };
        let entity = body::spawn(world, assets, Transform { position, ..Transform::IDENTITY }, colors)?;
        let rig = world.get::<&Mixer>(entity)?.rig.clone();
        let gaits =
            AnimationLayer::new([clips::idle()?, clips::gait(0.0)?, clips::gait(1.0)?].map(Track::new));
        let carry = AnimationLayer::new([Track::new(clips::carry()?)]);
        let throw = Track { looping: false, start: -1.0, ..Track::new(clips::jolt("left arm", 1.8)?) };
        world.get::<&mut Mixer>(entity)?.layers = vec![
            gaits,
            AnimationLayer { mask: rig.mask_from(world, "right arm"), ..carry },
            AnimationLayer { mode: LayerMode::Additive, ..AnimationLayer::new([throw]) },
        ];
        let hand =
            Name::find(world, rig.targets().iter().copied(), "right hand").ok_or("there is no hand")?;
        fire::spawn_torch(world, assets, hand)?;
        Ok(Self { entity, position, velocity: Vec2::ZERO, phase: 0.0 })
    }

    /// `yaw` is the camera's, to which the controls are relative.
    pub fn update(&mut self, world: &mut World, controls: &Controls, yaw: f32, dt: f32) -> Result {
        let speed = if controls.run { RUN_SPEED } else { WALK_SPEED };
        let wanted = Vec2::from_angle(-yaw).rotate(controls.heading) * speed;
        self.velocity = self.velocity.move_towards(wanted, ACCELERATION * dt);
        let mut at = (self.position.xz() + self.velocity * dt).clamp_length_max(0.45 * terrain::SIDE as f32);
        for (pose, obstacle) in world.query_mut::<(&Transform, &Obstacle)>() {
            at = pose.position.xz() + (at - pose.position.xz()).clamp_length_min(obstacle.radius + RADIUS);
        }
        self.position = Vec3::new(at.x, terrain::height(at), at.y);

        let (pose, mixer) = world.query_one_mut::<(&mut Transform, &mut Mixer)>(self.entity)?;
        pose.position = self.position;
        if let Some(forward) = wanted.try_normalize() {
            let facing = Quat::from_rotation_y((-forward.x).atan2(-forward.y));
            pose.rotation = pose.rotation.rotate_towards(facing, 10.0 * dt);
        }
        self.blend_gaits(&mut mixer.layers[GAIT].tracks, dt);
        Ok(())
    }

    pub fn throw(&self, world: &World, time: f32) -> Result {
        world.get::<&mut Mixer>(self.entity)?.layers[THROW].tracks[0].start = time;
        Ok(())
    }

    fn blend_gaits(&mut self, tracks: &mut [Track], dt: f32) {
        let speed = self.velocity.length();
        let moving = (speed / WALK_SPEED).min(1.0);
        let running = ((speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED)).max(0.0);
        self.phase = (self.phase + speed * dt / (1.5 + 1.7 * running)).fract();
        tracks[0].weight = (1.0 - moving).into();
        for (track, weight) in tracks[1..].iter_mut().zip([moving - running, running]) {
            *track = track.clone().at_phase(self.phase).weighted(weight);
        }
    }
}
