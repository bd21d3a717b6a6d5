//! Renders the scene and the custom passes of each program in `examples/`.

#![allow(dead_code, clippy::duplicate_mod, reason = "each example is a whole program")]

#[path = "../../examples/billboards.rs"]
mod billboards;
#[path = "../../examples/cameras.rs"]
mod cameras;
#[path = "../../examples/outline.rs"]
mod outline;
#[path = "../../examples/restyle.rs"]
mod restyle;

use std::f32::consts::PI;

use billboards::Firefly;

use crate::{kit::*, support::draw_with};

type Customize = fn(&mut Renderer) -> Result<(), Box<dyn std::error::Error>>;

/// The scene's radiance with no post-processing, before and after the example customises the renderer.
fn before_and_after(scene: &mut Scene, customize: Customize, size: [u32; 2]) -> [Picture; 2] {
    let mut renderer = shared();
    scene.settings.post = Post::PLAIN;
    let before = draw_with(&mut renderer, scene, size);
    customize(&mut renderer).unwrap();
    [before, draw_with(&mut renderer, scene, size)]
}

#[test]
fn outlines_show_in_the_mirror_and_the_grid_does_not() {
    let [plain, drawn] = before_and_after(&mut outline::scene().unwrap(), outline::customize, [480, 270]);
    let mirrored = |[x, y, z]: [f32; 3]| [x, y, -3.9 - z];
    for edge in [[-0.2, 0.5, 0.5], mirrored([-0.2, 0.5, -0.5])] {
        assert!(plain.at(edge).x > 0.1);
        assert_near(drawn.at(edge), plain.at(edge) * 0.02, 3e-3);
    }
    for face in [[-0.7, 0.5, 0.5], mirrored([-0.7, 0.5, -0.5]), [0.5, 0.0, 1.5]] {
        assert_near(drawn.at(face), plain.at(face), 3e-3);
    }
    let line = [2.0, 0.0, -0.5];
    assert!(drawn.at(line).x < 0.8 * plain.at(line).x, "there is no line at {line:?}");
    assert_near(drawn.at(mirrored(line)), plain.at(mirrored(line)), 3e-3);
}

#[test]
fn toon_light_is_flat_and_the_decals_are_gone() {
    let [plain, toon] = before_and_after(&mut restyle::scene().unwrap(), restyle::customize, SIZE);
    let (floor, shade, sun) =
        (Vec3::new(0.6, 0.56, 0.5), Vec3::new(0.2, 0.24, 0.42), Vec3::new(1.0, 0.9, 0.75));
    let (stain, open, shadow) = ([-0.3, 0.0, 1.5], [1.5, 0.0, 1.5], [1.55, 0.0, 0.1]);
    assert!(plain.at(stain).x < 0.3 * plain.at(open).x);
    for point in [stain, open] {
        assert_near(toon.at(point), floor * (shade + sun * 3.0 / PI), 0.01);
    }
    assert_near(toon.at(shadow), floor * shade, 0.01);
    let front = Vec3::new(0.8, 0.12, 0.08) * (shade + sun * 1.5 / PI);
    assert_near(toon.at([-0.7, 0.5, 0.5]), front, 0.01);
}

#[test]
fn fireflies_are_culled_for_each_view_and_show_in_the_mirror() {
    let mut scene = billboards::scene().unwrap();
    let radiance = Vec3::new(2.0, 1.0, 0.5);
    let (open, not_in_mirrors, occluded, above) =
        ([-2.5, 0.8, 0.0], [2.6, 0.8, 0.0], [-1.0, 0.35, -1.0], [0.0, 1.0, 9.0]);
    let [.., excluded] = [open, occluded, above, not_in_mirrors].map(|[x, y, z]| {
        scene.world.spawn((Transform::at(x, y, z).scaled([2.0; 3]), Firefly { radiance, radius: 0.2 }))
    });
    add(&mut scene, excluded, NotInMirrors);

    let mut renderer = crate::support::renderer(&scene);
    scene.settings.post = Post::PLAIN;
    let dark = draw_with(&mut shared(), &scene, [320, 180]);
    billboards::customize(&mut renderer).unwrap();
    let lit = draw_with(&mut renderer, &scene, [320, 180]);
    let glow = |point| lit.at(point) - dark.at(point);
    let mirrored = |[x, y, z]: [f32; 3]| [x, -y, z];
    for (point, expected) in
        [(open, radiance), (not_in_mirrors, radiance), (occluded, BLACK), (mirrored(not_in_mirrors), BLACK)]
    {
        assert_near(glow(point), expected, 5e-3);
    }
    // Schlick's Fresnel term, from the floor's 0.4.
    let cosine = (scene.camera.transform.position - Vec3::from(mirrored(open))).normalize().y;
    assert_near(glow(mirrored(open)), radiance * (0.4 + 0.6 * (1.0 - cosine).powi(5)), 0.02);
    let fireflies = renderer.frames()[0].visible::<Firefly>();
    assert_eq!([0, 1].map(|view| fireflies.instances(view).len()), [3, 2]);
}

#[test]
fn each_half_and_the_monitor_show_their_own_camera_on_the_first_frame() {
    let ((mut scene, feed), mut renderer) = (cameras::scene().unwrap(), shared());
    let target = Offscreen::linear(&GPU.0, &GPU.1, 320, 180).unwrap();
    let shots = cameras::shots(feed, target.texture()).unwrap();
    renderer.render_shots(&scene.world, &scene.assets, &shots).unwrap();
    let whole = target.read().unwrap();

    scene.settings.post = Post::PLAIN;
    let [mut left, mut right, overhead] = [0, 1, 2].map(|shot| {
        scene.camera = shots[shot].camera;
        draw_with(&mut renderer, &scene, if shot < 2 { [160, 180] } else { SIZE })
    });
    for (half, corner) in [(&mut left, 0), (&mut right, 160)] {
        let cube = half.at([-0.7, 0.5, 0.5]);
        assert!(cube.x > 3.0 * cube.z, "it is not the red cube: {cube}");
        half.image = specula::image::imageops::crop_imm(&whole, corner, 0, 160, 180).to_image();
        assert_near(half.at([-0.7, 0.5, 0.5]), cube, 1e-3);
        // The floor, the red cube, the blue ball.
        for [x, y] in [[20, 45], [62, 55], [108, 50]] {
            let on_monitor = [(x as f32 - 79.5) * 0.02, 2.5 - (y as f32 - 44.5) * 0.02, -1.94];
            assert_near(half.at(on_monitor), overhead.pixel(x, y).min(WHITE), 0.06);
        }
    }
}
