//! Bloom, measured on a small light.

use crate::{kit::*, support::draw_with};

const BLOOM: Bloom = Bloom { strength: 0.5, radius: 0.08 };

/// A square light, 0.2 m or two pixels wide.
fn glowing(x: f32) -> Scene {
    let mut scene = stage(BLACK);
    scene.settings.post.bloom = Some(BLOOM);
    place(
        &mut scene,
        Mesh::quad(),
        Material::unlit([1000.0; 3]),
        Transform::at(x, 0.0, 0.0).scaled([0.2; 3]),
    );
    scene
}

#[test]
fn bloom_keeps_the_energy_of_a_light_and_leaves_an_even_picture_even() {
    let picture = draw(&glowing(0.0));
    assert_near(radiances(&picture).sum::<Vec3>() / 4000.0, WHITE, 0.015);
    assert!(picture.at([1.0, 0.0, 0.0]).x > 0.1);

    let mut even = stage(Vec3::new(0.25, 0.5, 1.0));
    even.settings.post.bloom = Some(Bloom { strength: 1.0, radius: 1.0 });
    radiances(&draw(&even)).for_each(|found| assert_near(found, [0.25, 0.5, 1.0], 0.01));
}

#[test]
fn strength_is_the_share_that_is_scattered() {
    let mut scene = glowing(0.0);
    scene.settings.post.bloom = Some(Bloom { strength: 0.3, radius: 1.0 });
    // The finest part of so wide a glow falls back on the light.
    assert_near(draw(&scene).at([0.0; 3]), [710.0; 3], 10.0);
}

#[test]
fn the_glow_is_the_same_at_any_resolution() {
    let scene = glowing(0.0);
    let [coarse, fine] = [2, 3].map(|scale| draw_with(&mut shared(), &scene, SIZE.map(|side| side * scale)));
    for metres in [0.51, 0.81, 1.21] {
        let point = [metres, 0.0, 0.01];
        assert_near(fine.at(point) / coarse.at(point), WHITE, 0.12);
    }
}

#[test]
fn the_glow_does_not_pulse_as_its_light_moves() {
    let around = |pixels: u32| {
        let picture = draw(&glowing(0.1 * pixels as f32));
        // The four samples are 7.5 pixels from the light.
        [(87, 45), (72, 45), (80, 52), (80, 37)].map(|(x, y)| picture.pixel(x + pixels, y).x)
    };
    let glows: Vec<_> = (0..8).flat_map(around).collect();
    let mean = glows.iter().sum::<f32>() / glows.len() as f32;
    assert!(glows.iter().all(|glow| (glow / mean - 1.0).abs() < 0.07), "{glows:?}");
}
