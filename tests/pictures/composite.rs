//! The composite: exposure, tone mapping, anti-aliasing, dithering and sRGB encoding.

use specula::{
    framegraph::{Executor, Graph},
    wgpu::{self, TextureFormat, TextureUsages},
};

use crate::{kit::*, support::draw_with};

fn shown(radiance: impl Into<Vec3>, post: Post) -> Vec3 {
    let mut scene = stage(radiance.into());
    scene.settings.post = post;
    draw(&scene).pixel(0, 0)
}

#[test]
fn exposure_multiplies_the_radiance() {
    assert_near(shown([0.25, 1.0, 8.0], Post { exposure: 1.5, ..Post::PLAIN }), [0.375, 1.5, 12.0], 0.02);
}

#[test]
fn the_neutral_tone_map_follows_its_formula_after_the_exposure() {
    let post = Post { exposure: 2.0, tonemap: Tonemap::Neutral, ..Post::PLAIN };
    // The toe takes x - 6.25 x^2 of the least channel, and above it the offset is 0.04.
    assert_near(shown([0.02, 0.1, 0.2], post), [0.01, 0.17, 0.37], 1e-3);
    assert_near(shown([0.1, 0.2, 0.35], post), [0.16, 0.36, 0.66], 1e-3);
    // A peak of 1.96 rolls off to 0.96, and 0.15 / 1.15 of the way to grey.
    assert_near(shown([1.0, 0.5, 0.25], post), [0.96, 0.5341, 0.3211], 2e-3);
    assert_near(shown([30_000.0; 3], post), WHITE, 1e-3);
}

#[test]
fn the_shoulder_leaves_dark_colours_alone_and_rolls_highlights_off() {
    let post = Post { tonemap: Tonemap::Shoulder, ..Post::PLAIN };
    assert_near(shown([0.007, 0.03, 0.75], post), [0.007, 0.03, 0.75], 1e-4);
    assert_near(shown([1.96, 0.96, 0.46], post), [0.96, 0.5341, 0.3211], 2e-3);
}

#[test]
fn agx_keeps_middle_grey_spans_its_stops_and_fades_bright_colours_to_white() {
    let agx = |radiance: Vec3| shown(radiance, Post { tonemap: Tonemap::AgX, ..Post::PLAIN });
    for (stops, expected) in [(-10.0, 0.0), (0.0, 0.18), (6.5, 1.0), (12.0, 1.0)] {
        assert_near(agx(Vec3::splat(0.18 * f32::exp2(stops))), [expected; 3], 1e-3);
    }
    let saturation = |color: Vec3| 1.0 - color.min_element() / color.max_element();
    let brown = Vec3::new(0.04, 0.02, 0.01);
    assert!((saturation(agx(brown)) - saturation(brown)).abs() < 0.12, "{}", agx(brown));
    assert!(saturation(agx(RED * 0.2)) > 0.9 && saturation(agx(RED * 50.0)) < 0.4);
}

#[test]
fn antialiasing_brings_slanted_edges_and_thin_bright_lines_closer_to_a_supersampled_picture() {
    const SUPERSAMPLING: u32 = 6;
    let (square, neon_tube) = ((0.9, [6.0; 3]), (500.0, [8.0, 1.0, 0.12]));
    for (degrees, (radiance, size)) in
        [4f32, 15.0, 30.0, 43.0, 47.0].into_iter().flat_map(|turn| [(turn, square), (turn, neon_tube)])
    {
        let mut scene = stage(Vec3::splat(0.05));
        let turned = Transform::IDENTITY.rotated(Quat::from_rotation_y(degrees.to_radians()));
        place(&mut scene, Mesh::quad(), Material::unlit([radiance; 3]), turned.scaled(size));
        let fine = draw_with(&mut shared(), &scene, SIZE.map(|side| side * SUPERSAMPLING));
        let mean = |x, y| {
            let samples = (0..SUPERSAMPLING * SUPERSAMPLING).map(|n| {
                fine.pixel(x * SUPERSAMPLING + n % SUPERSAMPLING, y * SUPERSAMPLING + n / SUPERSAMPLING)
                    .x
                    .min(1.0)
            });
            samples.sum::<f32>() / (SUPERSAMPLING * SUPERSAMPLING) as f32
        };
        let [jagged, smooth] = [false, true].map(|antialias| {
            scene.settings.post.antialias = antialias;
            draw(&scene)
                .image
                .enumerate_pixels()
                .map(|(x, y, pixel)| (pixel[0].min(1.0) - mean(x, y)).abs())
                .sum::<f32>()
        });
        assert!(smooth < 0.3 * jagged, "at {degrees} degrees the error goes from {jagged} to {smooth}");
    }
}

#[test]
fn antialiasing_leaves_the_edges_and_corners_of_a_rectangle_on_the_pixel_grid_sharp() {
    let mut scene = stage(BLACK);
    scene.settings.post.antialias = true;
    place(&mut scene, Mesh::quad(), Material::unlit(WHITE), Transform::IDENTITY.scaled([6.0, 1.0, 2.0]));
    for (found, point) in radiances(&draw(&scene)).zip(ground(scene.camera)) {
        let inside = point.unwrap().abs().cmplt(Vec3::new(3.0, 1.0, 1.0)).all();
        assert_near(found, Vec3::splat(inside.into()), 1e-3);
    }
}

#[test]
fn antialiasing_leaves_a_blurred_edge_as_it_is() {
    let mut scene = stage(Vec3::splat(0.2));
    scene.settings.post.depth_of_field = Some(DepthOfField { focus: 1.0, range: 1.0, strength: 0.04 });
    let turned = Transform::IDENTITY.rotated(Quat::from_rotation_y(0.3));
    place(&mut scene, Mesh::quad(), Material::unlit(WHITE), turned.scaled([6.0; 3]));
    let plain = draw(&scene);
    scene.settings.post.antialias = true;
    radiances(&draw(&scene))
        .zip(radiances(&plain))
        .for_each(|(found, plain)| assert_near(found, plain, 1e-3));
}

#[test]
fn dither_shows_a_level_between_two_steps_as_a_mix_of_them() {
    let mut scene = stage(Vec3::splat(from_srgb(40)).lerp(Vec3::splat(from_srgb(41)), 0.4).with_z(0.0));
    scene.settings.post.dither = true;
    let (mut renderer, target) = (shared(), Offscreen::new(&GPU.0, &GPU.1, 64, 64).unwrap());
    renderer.settings = scene.settings;
    renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
    let picture = target.read().unwrap();
    assert!(picture.pixels().all(|pixel| matches!(pixel.0, [40 | 41, _, 0, _])));
    let fraction = picture.pixels().filter(|pixel| pixel[0] == 41).count() as f32 / 4096.0;
    // A driver's sRGB encoding may be off by a part of a step.
    assert!((fraction - 0.4).abs() < 0.25, "{fraction}");
}

#[test]
fn every_8_bit_target_gets_the_srgb_encoding() {
    let (device, queue) = &*GPU;
    let expected = [3, 128, 230];
    let scene = stage(expected.map(from_srgb).into());
    for (format, channels) in [
        (TextureFormat::Rgba8UnormSrgb, [0, 1, 2]),
        (TextureFormat::Rgba8Unorm, [0, 1, 2]),
        (TextureFormat::Bgra8UnormSrgb, [2, 1, 0]),
        (TextureFormat::Bgra8Unorm, [2, 1, 0]),
    ] {
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        shared().render(&scene.world, &scene.assets, &scene.camera, &target).unwrap();

        let (mut graph, mut encoder) =
            (Graph::new(device), device.create_command_encoder(&Default::default()));
        let target = graph.import_texture("target", &target);
        let readback = graph.read_back(target);
        Executor::new(device).run(graph, &mut encoder).unwrap();
        queue.submit([encoder.finish()]);
        let bytes = readback.wait(device).unwrap();
        assert_eq!((channels.map(|channel| bytes[channel]), bytes[3]), (expected, 255), "{format:?}");
    }
}
