//! The paintball gun: a shot finds its target by GPU picking, flies there, and leaves deferred decals.

use std::{f32::consts::TAU, task::Poll};

use specula::{Hit, Pick, prelude::*};

use crate::{Result, player::MUZZLE};

const SHOTS_PER_SECOND: f32 = 16.0;
const SHOTS_PER_COLOR: u32 = 12;
/// A shot's maximum deviation, in radians.
const SPREAD: f32 = 0.07;
const SPEED: f32 = 25.0;
const DROPLETS: u32 = 11;
const COLORS: [[f32; 3]; 5] =
    [[0.85, 0.02, 0.2], [0.95, 0.55, 0.01], [0.0, 0.45, 0.75], [0.25, 0.65, 0.02], [0.3, 0.04, 0.65]];

pub struct Gun {
    pub splats: i32,
    shots: u32,
    /// The seconds until the next shot.
    cooldown: f32,
    ball: Handle<Mesh>,
    shells: [Handle<Material>; COLORS.len()],
    shapes: Vec<Handle<Image>>,
    rng: Rng,
}

/// Marks an entity that shots pass through.
pub struct Unpaintable;

/// A ball in the barrel, whose pick is on its way from the GPU.
struct Aimed {
    pick: Pick,
    color: usize,
    /// The ball's end point if it hits nothing.
    far_away: Vec3,
}

struct Flying {
    to: Vec3,
    hit: Option<Hit>,
    color: usize,
}

impl Gun {
    pub fn new(assets: &mut Assets) -> Result<Self> {
        let mut rng = Rng(1);
        Ok(Self {
            ball: assets.add(Mesh::uv_sphere(12, 6)),
            shells: COLORS.map(|color| assets.add(Material::color(color))),
            shapes: (0..8).map(|_| Ok(assets.add(splash(&mut rng)?))).collect::<Result<_>>()?,
            splats: 0,
            shots: 0,
            cooldown: 0.0,
            rng,
        })
    }

    pub fn fire(
        &mut self,
        world: &mut World,
        assets: &Assets,
        renderer: &mut Renderer,
        eye: &Camera,
        firing: bool,
        dt: f32,
    ) -> Result {
        self.cooldown -= dt;
        while firing && self.cooldown <= 0.0 {
            let deviation = Vec2::from_angle(TAU * self.rng.next_f32()) * SPREAD * self.rng.next_f32().sqrt();
            let aim =
                eye.transform.rotated(eye.transform.rotation * Quat::from_scaled_axis(deviation.extend(0.0)));
            let takes_paint = |entity| !world.satisfies::<&Unpaintable>(entity);
            let pick = renderer.pick_among(
                world,
                assets,
                Aim::ahead(Camera { transform: aim, ..*eye }),
                takes_paint,
            )?;
            let color = (self.shots / SHOTS_PER_COLOR) as usize % COLORS.len();
            let Vec3 { x, y, z } = eye.transform.position + eye.transform.rotation * MUZZLE;
            let far_away = aim.position + aim.rotation * Vec3::NEG_Z * 60.0;
            world.spawn((Transform::at(x, y, z).scaled([0.05; 3]), Aimed { pick, color, far_away }));
            (self.shots, self.cooldown) = (self.shots + 1, self.cooldown + 1.0 / SHOTS_PER_SECOND);
        }
        self.cooldown = self.cooldown.max(0.0);
        Ok(())
    }

    /// Sends off the balls whose picks have arrived. No frame waits for one.
    pub fn launch(&self, world: &mut World) {
        let mut changes = specula::hecs::CommandBuffer::new();
        for (ball, &Aimed { ref pick, color, far_away }) in world.query_mut::<(Entity, &Aimed)>() {
            if let Poll::Ready(Ok(hit)) = pick.poll() {
                let to = hit.map_or(far_away, |hit| hit.position);
                changes.remove_one::<Aimed>(ball);
                changes.insert(ball, (Flying { to, hit, color }, self.ball, self.shells[color], Unpaintable));
            }
        }
        changes.run_on(world);
    }

    /// Returns whether any ball has landed.
    pub fn fly(&mut self, world: &mut World, dt: f32) -> Result<bool> {
        let mut landed = Vec::new();
        for (ball, pose, flight) in world.query_mut::<(Entity, &mut Transform, &Flying)>() {
            pose.position = pose.position.move_towards(flight.to, SPEED * dt);
            if pose.position == flight.to {
                landed.push((ball, flight.hit, flight.color));
            }
        }
        for &(ball, hit, color) in &landed {
            world.despawn(ball)?;
            hit.map(|hit| self.splat(world, hit, COLORS[color])).transpose()?;
        }
        Ok(!landed.is_empty())
    }

    /// One splash, and droplets around it.
    fn splat(&mut self, world: &mut World, hit: Hit, color: [f32; 3]) -> Result {
        for number in 0..=DROPLETS {
            let along = Quat::from_axis_angle(hit.normal, TAU * self.rng.next_f32())
                * hit.normal.any_orthonormal_vector();
            let (away, radius) = match number {
                0 => (0.0, 0.2 + 0.15 * self.rng.next_f32()),
                _ => (0.2 + 0.35 * self.rng.next_f32(), 0.012 + 0.05 * self.rng.next_f32().powi(3)),
            };
            let pose = Transform::projecting(
                hit.position + along * away,
                Vec3::new(radius, radius, 0.15),
                -hit.normal,
                along,
            )?;
            // Each decal lies on top of the earlier ones.
            self.splats += 1;
            let image = Some(self.shapes[self.splats as usize / 5 % self.shapes.len()]);
            let wet = Paint {
                roughness: Some(0.3),
                metallic: Some(0.0),
                image,
                order: self.splats,
                ..Paint::color(color)
            };
            world.spawn((pose, wet));
        }
        Ok(())
    }
}

/// A splat image: white, with the alpha of a blot that has thrown out a few fingers.
fn splash(rng: &mut Rng) -> Result<Image> {
    const SIDE: u32 = 128;
    let mut drops = vec![(Vec2::ZERO, 0.36)];
    for _ in 0..9 {
        let tip = Vec2::from_angle(TAU * rng.next_f32()) * (0.45 + 0.4 * rng.next_f32());
        let width = 0.035 + 0.04 * rng.next_f32();
        drops.extend([(tip * 0.55, width), (tip * 0.75, width * 0.6), (tip, width)]);
    }
    let texel = |number: u32| {
        let at = (Vec2::new((number % SIDE) as f32, (number / SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let field: f32 = drops.iter().map(|&(center, radius)| (radius / at.distance(center)).powi(2)).sum();
        [255, 255, 255, ((field - 1.0) * 8.0 * 255.0) as u8]
    };
    Ok(Image::new(SIDE, SIDE, ColorSpace::Srgb, (0..SIDE * SIDE).flat_map(texel).collect())?)
}

struct Rng(u32);

impl Rng {
    /// A uniform number from 0 to 1, from a linear congruential generator.
    fn next_f32(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }
}
