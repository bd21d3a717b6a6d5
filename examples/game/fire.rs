//! Fires: a flickering light, and soft particles for the flames and the smoke. A particle is a billboard with a tint.

use specula::prelude::*;

use crate::{
    Result,
    shapes::{Shapes, noise, random},
};

struct Fire {
    /// The width of the flames, in metres.
    size: f32,
    /// Of the flames, and of the smoke.
    materials: [Handle<Material>; 2],
    quad: Handle<Mesh>,
}

struct Particle {
    style: &'static Style,
    size: f32,
    velocity: Vec3,
    /// From 0 to 1.
    age: f32,
}

struct Style {
    per_second: f32,
    seconds: f32,
    /// At birth and at death, as multiples of the fire's size.
    sizes: [f32; 2],
    rise: f32,
    colors: [Vec3; 2],
}

const FLAME: Style = Style {
    per_second: 30.0,
    seconds: 0.4,
    sizes: [1.7, 0.5],
    rise: 5.0,
    colors: [Vec3::new(1.0, 0.42, 0.08), Vec3::new(0.6, 0.06, 0.01)],
};
const SMOKE: Style = Style {
    per_second: 9.0,
    seconds: 3.0,
    sizes: [1.5, 5.0],
    rise: 3.2,
    colors: [Vec3::splat(0.45), Vec3::splat(0.9)],
};

pub fn spawn(world: &mut World, assets: &mut Assets, pose: Transform, size: f32) -> Entity {
    let shader = Some(assets.add(SurfaceShader::new("smoke", include_str!("smoke.wgsl"))));
    let flame = Material { blend_mode: BlendMode::Additive, ..Material::unlit([4.0; 3]) };
    // Light scatters through smoke, so it is grey from both sides.
    let diffuse_transmission = DiffuseTransmission { strength: 0.5, ..DiffuseTransmission::default() };
    let smoke = Material { alpha: 0.95, roughness: 1.0, diffuse_transmission, ..Material::default() };
    let materials = [flame, smoke].map(|material| assets.add(Material { blended: true, shader, ..material }));
    let light = PointLight {
        range: Some(7.0),
        radius: size / 2.0,
        highlight: 0.15,
        ..PointLight::new([1.0, 0.45, 0.14], 0.0)
    };
    world.spawn((pose, light, Fire { size, materials, quad: assets.add(Mesh::quad()) }))
}

pub fn spawn_torch(world: &mut World, assets: &mut Assets, hand: Entity) -> Result {
    let mut stick = Shapes::default();
    stick.capsule([(Vec3::Z * 0.15, 0.014), (Vec3::Z * -0.36, 0.028)], [0.12, 0.06, 0.03]);
    world.spawn((Transform::IDENTITY, Parent(hand), assets.add(stick.mesh()?), NoShadow));
    let fire = spawn(world, assets, Transform::at(0.0, 0.0, -0.45), 0.13);
    Ok(world.insert_one(fire, Parent(hand))?)
}

pub fn update(world: &mut World, time: f32, dt: f32) -> Result {
    let mut born = Vec::new();
    for (entity, fire, light) in &mut world.query::<(Entity, &Fire, &mut PointLight)>() {
        light.intensity = fire.size * (24.0 + 12.0 * noise(Vec2::new(9.0 * time, entity.id() as f32)));
        let position = world_pose(world, entity)?.translation.into();
        for (style, material) in [&FLAME, &SMOKE].into_iter().zip(fire.materials) {
            for number in ((time - dt) * style.per_second) as i32..(time * style.per_second) as i32 {
                let [x, z, seed] = [0, 1, 2].map(|value| random(3 * number + value) - 0.5);
                let velocity = Vec3::new(0.5 + 1.5 * x, style.rise, 1.5 * z) * fire.size;
                let particle = Particle { style, size: fire.size, velocity, age: 0.0 };
                let tint = Tint { data: [100.0 * seed, 0.0, 0.0, 0.0], ..Tint::NONE };
                let pose = Transform { position, ..Transform::IDENTITY };
                born.push((pose, fire.quad, material, Billboard::SPHERICAL, tint, NoShadow, particle));
            }
        }
    }
    world.spawn_batch(born);

    let mut dead = Vec::new();
    for (entity, particle, pose, tint) in
        world.query_mut::<(Entity, &mut Particle, &mut Transform, &mut Tint)>()
    {
        let (&Style { sizes: [first, last], colors, .. }, age) = (particle.style, particle.age);
        pose.position += particle.velocity * dt;
        pose.scale = Vec3::splat(particle.size * (first + (last - first) * age));
        (tint.color, tint.opacity) = (colors[0].lerp(colors[1], age), (0.2 + 5.0 * age).min(1.0 - age));
        particle.age += dt / particle.style.seconds;
        dead.extend((age >= 1.0).then_some(entity));
    }
    Ok(dead.into_iter().try_for_each(|entity| world.despawn(entity))?)
}
