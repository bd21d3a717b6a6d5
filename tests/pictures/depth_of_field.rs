//! Depth of field: bokeh discs and edges, in and out of focus.

use std::f32::consts::PI;

use crate::{kit::*, support::draw_with};

/// For [`stage`]: the ground is in focus, and the blur is full, 7.2 pixels, from 2 m above or below it.
const LENS: DepthOfField = DepthOfField { focus: 5.0, range: 1.0, strength: 0.08 };

fn focused(sky: Vec3) -> Scene {
    let mut scene = stage(sky);
    scene.settings.post.depth_of_field = Some(LENS);
    scene
}

fn square(scene: &mut Scene, color: Vec3, [x, y]: [f32; 2], side: f32) {
    place(scene, Mesh::quad(), Material::unlit(color), Transform::at(x, y, 0.0).scaled([side; 3]));
}

/// The fraction of a unit disc that lies past a line at this offset from its centre.
pub fn disc_segment(offset: f32) -> f32 {
    let offset = offset.clamp(-1.0, 1.0);
    (offset.acos() - offset * (1.0 - offset * offset).sqrt()) / PI
}

#[test]
fn a_small_light_becomes_an_even_round_disc_that_keeps_its_energy() {
    // Behind and before the focus, at full and half blur; wide, tall, and large enough to be shrunk.
    for (y, radius, size) in [
        (-3.0, 0.72, SIZE),
        (3.0, 0.72, SIZE),
        (-1.75, 0.54, SIZE),
        (-3.0, 0.72, [60, 180]),
        (1.5, 0.36, [180, 270]),
    ] {
        let mut scene = focused(BLACK);
        square(&mut scene, Vec3::splat(100.0), [0.0, y], 0.2);
        let picture = draw_with(&mut shared(), &scene, size);
        let (level, pixel) = (100.0 * 0.2 * 0.2 / (PI * radius * radius), 9.0 / size[1] as f32);
        for (x, y, found) in picture.image.enumerate_pixels() {
            let offset = Vec2::new(x as f32 - size[0] as f32 / 2.0, y as f32 - size[1] as f32 / 2.0) + 0.5;
            match offset.length() * pixel - radius {
                ..-0.25 => assert!((found[0] / level - 1.0).abs() < 0.12, "{found:?}, not {level}"),
                0.3.. => assert!(found[0] < 0.002 * level, "{found:?} outside the disc"),
                _ => {}
            }
        }
        assert_near(radiances(&picture).sum::<Vec3>() * pixel * pixel / 4.0, WHITE, 0.08);
    }
}

#[test]
fn a_subject_within_the_range_is_sharp_and_has_no_halo() {
    for y in [-0.95, 0.0, 0.95] {
        let mut scene = focused(BLUE);
        square(&mut scene, 50.0 * RED, [0.03, y], 3.1);
        let size = [200, 200];
        let blurred = draw_with(&mut shared(), &scene, size);
        scene.settings.post.depth_of_field = None;
        for (found, sharp) in radiances(&blurred).zip(radiances(&draw_with(&mut shared(), &scene, size))) {
            assert_near(found, sharp, 4e-3);
        }
    }
}

#[test]
fn a_blurred_foreground_spreads_over_a_sharp_subject_by_the_area_of_a_discs_segment() {
    let mut scene = focused(BLACK);
    square(&mut scene, GREEN, [0.0, 0.0], 40.0);
    square(&mut scene, RED, [-10.0, 3.0], 20.0);
    let picture = draw(&scene);
    for x in 68..92 {
        let covered = disc_segment((x as f32 + 0.5 - 80.0) / 7.2);
        assert_near(picture.pixel(x, 45), GREEN.lerp(RED, covered), 0.015);
    }
}

#[test]
fn strength_0_leaves_the_frame_bit_for_bit_and_has_no_pass() {
    let mut scene = busy();
    let plain = draw(&scene);
    scene.settings.post.depth_of_field = Some(DepthOfField { strength: 0.0, ..LENS });
    scene.settings.post.bloom = Some(Bloom { strength: 0.0, ..Bloom::default() });
    scene.settings.ambient_occlusion = Some(AmbientOcclusion { strength: 0.0, radius: 1.0 });
    let idle = draw(&scene);
    assert!(idle.image == plain.image);
    assert_eq!(idle.report.graph.passes, plain.report.graph.passes);
}

#[test]
fn a_mirrors_image_is_not_blurred_or_bloomed_in_its_own_view() {
    let mut scene = busy();
    let passes = |scene: &mut Scene| {
        [None, Some(LENS)].map(|lens| {
            scene.settings.post.depth_of_field = lens;
            scene.settings.post.bloom = lens.map(|_| Bloom::default());
            draw(scene).report.graph.passes
        })
    };
    let ([without, with], [bare_without, bare_with]) = (passes(&mut scene), passes(&mut stage(BLACK)));
    assert_eq!(with - without, bare_with - bare_without);
}

/// The colours at some distances to the right of the middle of the image.
fn profile(scene: &Scene, offsets: [f32; 4]) -> [Vec3; 4] {
    let picture = draw(scene);
    offsets.map(|x| picture.at([x, 0.0, 0.0]))
}

/// A large square that ends at x = 0, and lies to the left of it.
fn left_half(scene: &mut Scene, material: Material, height: f32) {
    place(scene, Mesh::quad(), material, Transform::at(-10.0, height, 0.0).scaled([20.0; 3]));
}

#[test]
fn a_transparent_surface_and_its_background_are_each_blurred_by_their_own_depth() {
    const OFFSETS: [f32; 4] = [-0.35, -0.05, 0.05, 0.35];
    let mut glass = Material { emissive: RED * 0.4, ..Material::glass([0.6; 3]) };
    glass.specular.strength = 0.0;
    for material in [crate::transparency::blended(RED, 0.4), glass] {
        for (card_height, ground_height) in [(0.0, -3.0), (3.0, 0.0)] {
            let mut scene = focused(BLACK);
            left_half(&mut scene, Material::unlit(GREEN), ground_height);
            place(
                &mut scene,
                Mesh::quad(),
                Material::unlit(BLACK),
                Transform::at(0.0, ground_height - 0.01, 0.0).scaled([40.0; 3]),
            );
            left_half(&mut scene, material.clone(), card_height);
            for (x, found) in OFFSETS.into_iter().zip(profile(&scene, OFFSETS)) {
                let covers =
                    |height: f32| if height == 0.0 { f32::from(x < 0.0) } else { disc_segment(x / 0.72) };
                assert_near(
                    found,
                    (GREEN * covers(ground_height)).lerp(RED, 0.4 * covers(card_height)),
                    0.04,
                );
            }
        }
    }
}

#[test]
fn a_blurred_opaque_foreground_spreads_over_a_sharp_transparent_surface() {
    const OFFSETS: [f32; 4] = [0.05, 0.25, 0.45, 1.0];
    let mut scene = focused(BLACK);
    place(
        &mut scene,
        Mesh::quad(),
        crate::transparency::blended(RED, 0.5),
        Transform::IDENTITY.scaled([40.0; 3]),
    );
    left_half(&mut scene, Material::unlit(BLACK), 3.0);
    for (x, found) in OFFSETS.into_iter().zip(profile(&scene, OFFSETS)) {
        assert_near(found, RED * 0.5 * (1.0 - disc_segment(x / 0.72)), 0.03);
    }
}
