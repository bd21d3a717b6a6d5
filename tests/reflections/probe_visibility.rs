//! The visibility of a grid's probes: no light leaks through walls, and open scenes keep theirs.

use std::num::NonZeroU32;

use specula::{ecs::Bake, import::Scene, prelude::*};

use crate::{
    common::{GREEN, RED},
    rooms::*,
    support::{Picture, assert_near, draw_with},
    tracer::{Environment, Object, TestScene},
};

const SIZE: [u32; 2] = [96, 54];
const DAYLIGHT: f32 = 20.0;
/// A five-thousandth of the daylight.
const BLACK: f32 = 0.004;

fn plaster() -> Material {
    Material::color([0.8; 3])
}

/// Six slabs around the cube of 5 m at the origin.
fn walls(thickness: f32) -> Vec<Object> {
    let slab = |axis: Vec3| {
        let size = thickness + (1.0 - axis.abs()) * (5.0 + thickness);
        Object::block(axis * (2.5 + thickness / 2.0), size, plaster())
    };
    Vec3::AXES.into_iter().flat_map(|axis| [slab(axis), slab(-axis)]).collect()
}

/// Looks into a corner of a room in daylight. The grid has three probes a side, of which the middle one is indoors.
fn indoors(objects: Vec<Object>, spacing: f32) -> Scene {
    let setup = TestScene::new([1.9, 0.3, 2.2], [-2.5, -0.5, -2.5], objects);
    let mut scene = probed(&setup.under(Environment::even(DAYLIGHT)));
    scene.world.spawn((ProbeGrid::new([-spacing; 3], [spacing; 3], [3; 3]),));
    scene
}

#[track_caller]
fn assert_black(picture: &Picture) {
    let brightest = picture.image.pixels().map(|pixel| pixel[1]).fold(0.0, f32::max);
    assert!(brightest < BLACK, "{brightest}");
}

#[test]
fn a_sealed_room_is_black_behind_thick_thin_and_one_sided_walls() {
    for walls in [walls(0.3), walls(0.02), plain_room(Vec3::ZERO, 2.5, &plaster())] {
        assert_black(&baked(&indoors(walls, 3.2), SIZE));
    }
}

#[test]
fn probes_inside_a_wall_or_on_its_surface_count_for_nothing() {
    assert_black(&baked(&indoors(walls(0.4), 2.7), SIZE));
    assert_black(&baked(&indoors(plain_room(Vec3::ZERO, 2.5, &plaster()), 2.5), SIZE));
}

#[test]
fn nothing_leaks_into_reflections_transparent_surfaces_hidden_corners_or_later_bounces() {
    let veil = Material { blended: true, alpha: 0.5, ..plaster() };
    let things = [
        Object::ball([-1.2, 0.2, -1.4], 1.0, Material::metal(Vec3::ONE, 0.2)),
        Object::wall([-0.5, -1.0, -2.0], [1.5, 1.5], veil),
        Object::block([-1.4, -1.7, -0.2], [0.6, 1.6, 1.2], plaster()),
    ];
    let mut scene = indoors([walls(0.1), things.into()].concat(), 3.2);
    scene.settings.probes.bounces = 3;
    assert_black(&baked(&scene, SIZE));
}

#[test]
fn a_saved_bake_keeps_its_visibility() {
    let (mut scene, mut renderer) = (indoors(walls(0.1), 3.2), renderer());
    draw_with(&mut renderer, &scene, [1, 1]);
    let bake = Bake::from_bytes(&renderer.save_bake().unwrap().unwrap().to_bytes()).unwrap();
    drop(renderer);
    scene.settings.probes.bake = Some(scene.assets.add(bake));
    assert_black(&baked(&scene, SIZE));
}

#[test]
fn each_of_two_rooms_has_its_own_light_up_to_the_wall_between_them() {
    let rooms =
        [(-2.01, RED), (2.01, GREEN)].map(|(x, glow)| plain_room([x, 0.0, 0.0], 2.0, &Material::unlit(glow)));
    for faces_per_frame in [0, 5] {
        let mut scene = probed(&TestScene::new([-3.0, 0.0, 0.0], [0.0, -1.9, 0.0], rooms.concat()));
        scene.settings.probes.faces_per_frame = NonZeroU32::new(faces_per_frame);
        scene.world.spawn((ProbeGrid::new([-1.7, 0.0, 0.0], [2.0; 3], [2, 1, 1]),));
        light_meter(&mut scene, Mesh::quad(), Transform::at(0.0, -1.9, 0.0).scaled([7.0, 1.0, 3.0]), false);
        let mut renderer = renderer();
        renderer.settings = scene.settings;
        renderer.bake(&scene.world, &scene.assets, 5).unwrap();
        renderer.bake(&scene.world, &scene.assets, 7).unwrap();
        for (side, glow) in [(-1.0, RED), (1.0, GREEN)] {
            scene.camera = Camera::looking_at([3.0 * side, 0.0, 0.0], [0.0, -1.9, 0.0]).unwrap();
            let picture = draw_with(&mut renderer, &scene, SIZE);
            for distance in [0.1, 0.5, 1.2] {
                assert_near(picture.at([side * distance, -1.9, 0.3]), glow, 0.005);
            }
        }
    }
}

#[test]
fn buried_and_hidden_probes_leave_no_blotch_in_the_open() {
    // Everything is as bright as the sky, but for the black inside of the crate, where a probe is.
    let objects = [
        Object::block([1.0, 0.5, 1.0], Vec3::ONE, Material::unlit([0.5; 3])),
        Object::block(
            [1.0, 0.5, 1.0],
            [0.9; 3],
            Material { double_sided: true, ..Material::unlit(Vec3::ZERO) },
        ),
        Object::block([-0.3, 1.0, 0.0], [0.2, 2.0, 2.5], Material::unlit([0.5; 3])),
        Object::ball([-1.0, 0.5, -1.0], 0.8, Material::unlit([0.5; 3])),
    ];
    let mut scene =
        probed(&TestScene::new([1.5, 4.0, 4.0], Vec3::ZERO, objects).under(Environment::even(0.5)));
    scene.world.spawn((ProbeGrid::new([-3.0, 0.5, -3.0], [2.0; 3], [4, 1, 4]),));
    light_meter(&mut scene, Mesh::quad(), Transform::IDENTITY.scaled([12.0; 3]), false);
    let darkest = baked(&scene, SIZE).image.pixels().map(|pixel| pixel[1]).fold(1.0, f32::min);
    assert!(darkest > 0.49, "{darkest}");
}
