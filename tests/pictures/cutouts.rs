//! Textures with transparent texels: the coverage of an alpha test, and the colours beside hidden texels.

use specula::{ecs::Texture, glam::Affine2};

use crate::kit::*;

/// The mean radiance within 3 m of a point of the ground, along both axes.
fn mean_around(scene: &Scene, picture: &Picture, x: f32) -> Vec3 {
    let is_near = |at: Vec3| (at - Vec3::X * x).abs().max_element() < 3.0;
    let near = radiances(picture).zip(ground(scene.camera)).filter(|(_, at)| at.is_some_and(is_near));
    let (sum, count) = near.fold((BLACK, 0.0), |(sum, count), (radiance, _)| (sum + radiance, count + 1.0));
    sum / count
}

fn repeated(texture: Texture, times: f32) -> Option<Texture> {
    Some(Texture { transform: Affine2::from_scale(Vec2::splat(times)), ..texture })
}

/// White, with an alpha that rises evenly from 0 to 1 and falls again along u.
fn soft_stripes(scene: &mut Scene) -> Texture {
    let alpha = |x: u32| (255.0 * (1.0 - ((x as f32 + 0.5) / 32.0 - 1.0).abs())).round() as u8;
    painted(scene, ColorSpace::Srgb, 64, |x, _| [255, 255, 255, alpha(x)])
}

#[test]
fn one_image_keeps_its_coverage_at_every_distance_for_every_cutoff_and_alpha() {
    // At 80 repeats a stripe is exactly one pixel wide.
    for repeats in [5.3, 23.0, 80.0, 777.0] {
        let mut scene = stage(BLACK);
        let color_texture = repeated(soft_stripes(&mut scene), repeats);
        let cases = [(-4.0, 1.0, 0.15), (4.0, 0.5, 0.4)];
        for (x, alpha, cutoff) in cases {
            let material =
                Material { color_texture, alpha, alpha_cutoff: Some(cutoff), ..Material::unlit(WHITE) };
            place(&mut scene, Mesh::quad(), material, Transform::at(x, 0.0, 0.0).scaled([8.0; 3]));
        }
        let picture = draw(&scene);
        for (x, alpha, cutoff) in cases {
            assert_near(mean_around(&scene, &picture, x), WHITE * (1.0 - cutoff / alpha), 0.04);
        }
    }
}

#[test]
fn a_fine_cutout_s_shadow_is_as_dark_as_its_coverage() {
    let mut scene = stage(BLACK);
    scene.settings.shadow_texels = 512;
    let ground = floor(&mut scene, Material::default(), 30.0);
    add(&mut scene, ground, DIFFUSE_ONLY);
    let color_texture = repeated(soft_stripes(&mut scene), 1111.0);
    let net = Material { color_texture, alpha_cutoff: Some(0.7), ..Material::default() };
    place(&mut scene, Mesh::quad(), net, Transform::at(0.0, 6.0, 0.0).scaled([12.0; 3]));
    scene.world.spawn((Sun { direction: Vec3::NEG_Y, illuminance: std::f32::consts::PI, ..Sun::default() },));
    assert_near(mean_around(&scene, &draw(&scene), 0.0), WHITE * 0.7, 0.04);
}

#[test]
fn hidden_texels_tint_no_others_and_still_show_where_the_image_is_opaque() {
    for repeats in [1.0, 300.0] {
        let mut scene = stage(BLACK);
        let texel = |x, _| if x < 2 { [0, 255, 0, 255] } else { [255, 0, 0, 0] };
        let color_texture = repeated(painted(&mut scene, ColorSpace::Srgb, 4, texel), repeats);
        let opaque = Material { color_texture, ..Material::unlit(WHITE) };
        let cut = Material { alpha_cutoff: Some(0.5), ..opaque.clone() };
        let blended = Material { blended: true, ..opaque.clone() };
        for (material, expected) in [(cut, GREEN), (blended, GREEN), (opaque, GREEN + RED)] {
            let quad = floor(&mut scene, material, 6.0);
            let mean = mean_around(&scene, &draw(&scene), 0.0);
            assert_near(mean, expected / 2.0, 0.03);
            assert_eq!(mean.x < 1e-3, expected == GREEN);
            scene.world.despawn(quad).unwrap();
        }
    }
}

#[test]
fn a_hole_that_is_written_into_an_opaque_image_tints_nothing() {
    let (mut scene, mut renderer) = (stage(BLACK), shared());
    let texture = painted(&mut scene, ColorSpace::Srgb, 4, |_, _| [0, 255, 0, 255]);
    floor(
        &mut scene,
        Material { color_texture: Some(texture), blended: true, ..Material::unlit(WHITE) },
        6.0,
    );
    for columns in 0..3 {
        let image = scene.assets.get_mut(texture.image).unwrap();
        image.write_region([0, 0], [columns, 4], &[255, 0, 0, 0].repeat(4 * columns as usize)).unwrap();
        let picture = crate::support::draw_with(&mut renderer, &scene, SIZE);
        assert_near(mean_around(&scene, &picture, 0.0), GREEN * (1.0 - columns as f32 / 4.0), 0.01);
    }
}
