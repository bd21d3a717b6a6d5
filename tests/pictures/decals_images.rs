//! The images of multiply and deferred decals: their orientation, their filtering, and their atlas.

use crate::{decals::field, deferred_decals::image, kit::*};

const OPAQUE_BLACK: [u8; 4] = [0, 0, 0, 255];

fn picture(scene: &mut Scene, size: [u32; 2], texel: impl Fn(u32, u32) -> [u8; 4]) -> Handle<Image> {
    let texels: Vec<_> = (0..size[0] * size[1]).map(|n| texel(n % size[0], n / size[0])).collect();
    image(scene, ColorSpace::Srgb, size[0], &texels)
}

fn linear([red, green, blue, _]: [u8; 4]) -> Vec3 {
    [red, green, blue].map(from_srgb).into()
}

type Spawn = fn(&mut Scene, Transform, Handle<Image>) -> Entity;

/// Spawners of a multiply decal and of a deferred decal. On a white field, both show an image as it is.
const KINDS: [Spawn; 2] = [
    |scene, pose, image| scene.world.spawn((pose, Decal::image(image))),
    |scene, pose, image| scene.world.spawn((pose, Paint::image(image))),
];

#[test]
fn an_image_fills_its_box_the_right_way_round_and_covers_by_its_alpha() {
    let quarters = [[255, 0, 0, 255], [0, 128, 0, 255], [0, 0, 255, 102], [9, 9, 9, 0]];
    for spawn in KINDS {
        let mut scene = field();
        let image = picture(&mut scene, [8, 6], |x, y| quarters[(x / 4 + y / 3 * 2) as usize]);
        spawn(&mut scene, downward([0.0; 3], [3.0, 2.0, 1.0]), image);
        let picture = draw(&scene);
        for (x, z, expected) in [
            (-2.95, -1.95, RED),
            (2.95, -1.95, linear(quarters[1])),
            (-2.95, 1.95, WHITE.lerp(BLUE, 0.4)),
            (2.95, 1.95, WHITE),
            (-3.05, -1.95, WHITE),
        ] {
            assert_near(picture.at([x, 0.0, z]), expected, 5e-3);
        }
    }
}

#[test]
fn clear_texels_leave_no_fringe_from_near_or_far() {
    for spawn in KINDS {
        let mut scene = field();
        let image = picture(&mut scene, [37, 21], |x, y| [if (x / 3 + y / 2) % 2 == 0 { 255 } else { 0 }; 4]);
        for (x, half) in [(-4.0, 3.5), (1.0, 0.6), (3.0, 0.2), (5.0, 0.06)] {
            spawn(&mut scene, downward([x, 0.0, 0.0], [half; 3]), image);
        }
        radiances(&draw(&scene)).for_each(|radiance| assert_near(radiance, WHITE, 8e-3));
    }
}

#[test]
fn from_afar_an_image_of_any_size_is_its_mean() {
    let mut scene = field();
    let sizes = [[64, 64], [75, 33], [600, 1], [3, 300]];
    for (x, size) in [-6.0, -2.0, 2.0, 6.0].into_iter().zip(sizes) {
        let stripes = picture(&mut scene, size, |x, y| [if (x + y) % 3 == 0 { 255 } else { 0 }, 0, 0, 255]);
        KINDS[1](&mut scene, downward([x + 0.05, 0.0, 0.05], [0.06, 0.06, 1.0]), stripes);
    }
    let picture = draw(&scene);
    for x in [-6.0, -2.0, 2.0, 6.0] {
        assert_near(picture.at([x + 0.05, 0.0, 0.05]), RED / 3.0, 0.015);
    }
}

#[test]
fn lines_along_a_road_stay_sharp_and_lines_across_it_do_not_alias() {
    for (spawn, along) in KINDS.into_iter().flat_map(|spawn| [(spawn, true), (spawn, false)]) {
        let mut scene = field();
        scene.camera = eye([0.0, 1.0, 10.0], [0.0; 3]);
        // A line along the road is half a metre wide, or 4 pixels. A line across it and its gap take a quarter of a
        // pixel.
        let dark = |x: u32, y: u32| if along { x / 16 } else { y / 4 }.is_multiple_of(2);
        let lines = picture(&mut scene, [256, 256], |x, y| if dark(x, y) { OPAQUE_BLACK } else { [255; 4] });
        spawn(&mut scene, downward([0.0; 3], [4.0; 3]), lines);
        let picture = draw(&scene);
        for (x, z) in [(0.25, 0.0), (0.75, 0.0), (0.25, 1.0), (0.75, 2.0)] {
            let expected = if along { f32::from(x > 0.5) } else { 0.5 };
            assert_near(picture.at([x, 0.0, z]), [expected; 3], 0.1);
        }
    }
}

#[test]
fn an_image_is_as_sharp_at_a_silhouette_as_elsewhere() {
    for spawn in KINDS {
        let mut scene = field();
        scene.camera = eye([0.0, 6.0, 0.0], [0.0; 3]);
        let halves = picture(&mut scene, [64, 64], |_, y| if y < 32 { OPAQUE_BLACK } else { [255; 4] });
        spawn(&mut scene, downward([0.0; 3], [9.0, 4.0, 1.0]), halves);
        for x in [-1.0, -0.53, 0.5, 1.03] {
            let bar = Transform::at(x, 4.0, 0.0).scaled([0.1, 1.0, 9.0]);
            place(&mut scene, Mesh::quad(), Material::unlit(BLACK), bar);
        }
        let picture = draw(&scene);
        (30..130).for_each(|x| assert_near(picture.pixel(x, 41), BLACK, 1e-3));
    }
}

/// 1,500 images of many sizes, each of one colour, and a deferred decal of each: alone in 2 x 2 pixels.
fn mosaic() -> (Scene, Vec<(Vec3, Vec3)>) {
    let mut scene = field();
    let tiles = (0..1500u32).map(|n| {
        let texel = [(n * 7) as u8, (n / 6) as u8, (n * 101) as u8, 255];
        let size = if n % 100 == 0 { [40 + n / 50, 33] } else { [1 + n % 3, 1 + n % 2] };
        let center = Vec3::new((n % 50) as f32 * 0.3 - 7.4, 0.0, (n / 50) as f32 * 0.3 - 4.4);
        let image = picture(&mut scene, size, |_, _| texel);
        KINDS[n as usize % 2](&mut scene, downward(center, [0.1; 3]), image);
        (center, linear(texel))
    });
    let tiles = tiles.collect();
    (scene, tiles)
}

#[test]
fn thousands_of_images_keep_apart_and_are_shrunk_and_reported_if_they_do_not_fit() {
    let (mut scene, tiles) = mosaic();
    for (atlas, limit) in [(8192, None), (128, Some(16)), (16, Some(1)), (8192, None)] {
        scene.settings.decal_atlas = atlas;
        let picture = draw(&scene);
        assert_eq!(picture.report.decal_image_limit, limit);
        for &(center, color) in &tiles {
            for offset in [-0.05, 0.05] {
                assert_near(picture.at(center + offset), color, 5e-3);
            }
        }
    }
}

#[test]
fn only_the_images_of_decals_in_sight_take_room() {
    let mut scene = field();
    scene.settings.decal_atlas = 128;
    let [_unused, west, east] = [0, 1, 2].map(|_| picture(&mut scene, [64, 64], |_, _| OPAQUE_BLACK));
    KINDS[1](&mut scene, downward([-10.0, 0.0, 0.0], [4.0; 3]), west);
    KINDS[1](&mut scene, downward([10.0, 0.0, 0.0], [4.0; 3]), east);
    for (x, limit) in [(-10.0, None), (10.0, None), (0.0, Some(32)), (-10.0, None)] {
        scene.camera.transform.position.x = x;
        let picture = draw(&scene);
        assert_eq!(picture.report.decal_image_limit, limit);
        assert_near(picture.at([7f32.copysign(x), 0.0, 0.0]), BLACK, 1e-3);
    }
}

#[test]
fn the_atlas_follows_edits_and_removals_and_its_history_changes_no_bit() {
    let mut scene = field();
    scene.camera = eye([0.0, 3.0, 5.0], [0.0; 3]);
    let noise = |x: u32, y: u32| [(x * 97 + y * 31) as u8, (x * y * 13) as u8, 0, 255];
    let kept = picture(&mut scene, [19, 23], noise);
    KINDS[1](&mut scene, downward([-2.0, 0.0, 0.0], [1.5; 3]), kept);
    let mut renderer = shared();
    let mut draw = |scene: &Scene| crate::support::draw_with(&mut renderer, scene, SIZE);
    let first = draw(&scene);
    for side in [5, 90, 33, 90] {
        let temporary = picture(&mut scene, [side; 2], |_, _| [255, 0, 0, 255]);
        let entity = KINDS[1](&mut scene, downward([2.0, 0.0, 0.0], WHITE), temporary);
        assert_near(draw(&scene).at([2.0, 0.0, 0.0]), RED, 1e-3);
        let blue = Image::new(2, 1, ColorSpace::Linear, [0, 0, 51, 255].repeat(2)).unwrap();
        *scene.assets.get_mut(temporary).unwrap() = blue;
        assert_near(draw(&scene).at([2.0, 0.0, 0.0]), BLUE * 0.2, 3e-3);
        scene.assets.remove(temporary);
        assert_eq!(draw(&scene).report.problems.len(), 1);
        scene.world.despawn(entity).unwrap();
    }
    assert!(draw(&scene).image == first.image);
}
