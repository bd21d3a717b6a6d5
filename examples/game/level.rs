//! A white courtyard with a mirror for one wall, and things to paint.

use specula::prelude::*;

/// A collider: keeps the player out of the entity's box.
pub struct Solid;

/// Half the courtyard's width and depth.
const HALF: Vec2 = Vec2::new(7.0, 6.0);
const HEIGHT: f32 = 4.0;

pub fn build(world: &mut World, assets: &mut Assets) {
    let (quad, cube, ball) =
        (assets.add(Mesh::quad()), assets.add(Mesh::cube()), assets.add(Mesh::uv_sphere(48, 24)));
    let plaster = assets.add(Material { roughness: 0.9, ..Material::color([0.8, 0.77, 0.72]) });
    let timber = assets.add(Material { roughness: 0.7, ..Material::color([0.16, 0.09, 0.05]) });
    let mut block = |material: Handle<Material>, [x, y, z]: [f32; 3], size: [f32; 3]| {
        world.spawn((Transform::at(x, y, z).scaled(size), cube, material, Solid));
    };

    for side in [-1.0, 1.0] {
        block(plaster, [side * (HALF.x + 0.2), HEIGHT / 2.0, 0.0], [0.4, HEIGHT, 2.0 * HALF.y]);
        block(plaster, [0.0, HEIGHT / 2.0, side * (HALF.y + 0.2)], [2.0 * HALF.x + 0.8, HEIGHT, 0.4]);
        block(timber, [side * 5.6, HEIGHT - 0.3, 0.0], [0.2, 0.3, 2.0 * HALF.y]);
        for z in [-4.5, -1.5, 1.5, 4.5] {
            block(plaster, [side * 5.6, (HEIGHT - 0.45) / 2.0, z], [0.4, HEIGHT - 0.45, 0.4]);
        }
        for z in (-7..=7).map(|rafter| 0.75 * rafter as f32) {
            block(timber, [side * 6.1, HEIGHT - 0.08, z], [1.8, 0.14, 0.1]);
        }
    }
    block(timber, [0.0, 1.6, -HALF.y], [7.3, 3.2, 0.1]);
    let plinths =
        [(-2.6, -2.8, 0.7, 1.2), (2.9, -3.4, 1.1, 0.8), (-1.5, 3.5, 0.4, 1.6), (2.5, 2.5, 1.0, 1.0)];
    for (x, z, height, _) in plinths {
        block(plaster, [x, height / 2.0, z], [1.0, height, 1.0]);
    }
    for (x, z, height, width) in plinths {
        world.spawn((Transform::at(x, height + width / 2.0, z).scaled([width; 3]), ball, plaster));
    }

    let upright = Transform::at(0.0, 1.6, 0.06 - HALF.y).rotated(Quat::from_rotation_x(90f32.to_radians()));
    let silver = assets.add(Material::metal([0.85, 0.9, 0.9], 0.0));
    world.spawn((upright.scaled([7.0, 1.0, 2.9]), quad, silver, Mirror::default()));

    let stones = [0.4, 0.46, 0.52].map(|grey| {
        assets.add(Material { roughness: 0.7, ..Material::color([grey, grey * 0.84, grey * 0.68]) })
    });
    world.spawn((
        Transform::at(0.0, -0.002, 0.0).scaled([3.0 * HALF.x; 3]),
        quad,
        assets.add(Material::color([0.26, 0.22, 0.18])),
    ));
    for (x, z) in (0..2 * HALF.x as usize).flat_map(|x| (0..2 * HALF.y as usize).map(move |z| (x, z))) {
        let tile = Transform::at(x as f32 + 0.5 - HALF.x, 0.0, z as f32 + 0.5 - HALF.y).scaled([0.975; 3]);
        world.spawn((tile, quad, stones[(x * x * 5 + z * z * 3 + x * z) / 4 % stones.len()], NoShadow));
    }

    world.spawn((Sky {
        above: Vec3::new(0.38, 0.52, 0.8),
        below: Vec3::new(0.7, 0.56, 0.42),
        ..Sky::default()
    },));
    world.spawn((Sun {
        direction: Vec3::new(0.65, -1.0, -0.3),
        color: Vec3::new(1.0, 0.88, 0.7),
        illuminance: 3.2,
        shadow_distance: 40.0,
    },));
}
