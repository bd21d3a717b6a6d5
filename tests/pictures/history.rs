//! History textures belong to cameras and to mirrors, not to their ranks.

use std::sync::MutexGuard;

use specula::{passes::shader, wgpu};

use crate::kit::*;

/// A renderer whose views show the age of their history, in frames, in place of their colour.
fn counting(views: fn(&specula::passes::ViewFrame<'_>) -> bool) -> MutexGuard<'static, Renderer> {
    let source = "var previous: texture_2d<f32>;
        struct Both { @location(0) history: vec4f, @location(1) color: vec4f }
        @fragment fn main() -> Both {
            let count = textureLoad(previous, vec2u(), 0) + 1;
            return Both(count, count);
        }";
    let (count, mut renderer) = (shader("count", source).unwrap(), shared());
    renderer.recipe.after(Step::Translucent, Views::All, move |graph, view| {
        if views(view) {
            let mut frames = graph.history("frames", graph.desc(view.color));
            let pass = graph.raster("count", &count).read("previous", frames.previous);
            pass.color(&mut frames.current).color(&mut view.color).fullscreen();
        }
    });
    renderer
}

fn target() -> Offscreen<specula::image::Rgba32FImage> {
    Offscreen::linear(&GPU.0, &GPU.1, 16, 8).unwrap()
}

fn count_at(target: &Offscreen<specula::image::Rgba32FImage>, x: u32) -> f32 {
    target.read().unwrap()[(x, 4)].0[0]
}

#[test]
fn a_player_keeps_their_own_history_when_the_other_leaves() {
    let (Scene { world, assets, camera, .. }, mut renderer) = (stage(BLACK), counting(|_| true));
    // With ids, player 2 may even take player 1's half.
    for (one, two, x) in [(camera, camera, 8), (camera.with_id(1), camera.with_id(2), 0)] {
        let screen = target();
        let half = |camera, x| Shot::new(camera, screen.texture()).within([x, 0], [8, 8]);
        for shots in [&[half(one, 0)][..], &[half(one, 0)], &[half(one, 0), half(two, 8)]] {
            renderer.render_shots(&world, &assets, shots).unwrap();
        }
        assert_eq!([0, 8].map(|x| count_at(&screen, x)), [3.0, 1.0]);
        renderer.render_shots(&world, &assets, &[half(two, x)]).unwrap();
        assert_eq!(count_at(&screen, x), 2.0);
    }
}

#[test]
fn two_render_calls_of_one_size_do_not_blend() {
    let (Scene { world, assets, camera, .. }, mut renderer) = (stage(BLACK), counting(|_| true));
    let [first, second] = [target(), target()];
    let mut count = |camera: Camera, target: &Offscreen<_>| {
        renderer.render(&world, &assets, &camera, target.texture()).unwrap();
        count_at(target, 0)
    };
    assert_eq!([&first, &second, &first, &second].map(|target| count(camera, target)), [1.0, 1.0, 2.0, 2.0]);
    assert_eq!([3, 4, 3].map(|id| count(camera.with_id(id), &first)), [1.0, 1.0, 2.0]);
    assert_eq!(count(camera.with_id(3), &second), 3.0);
}

#[test]
fn a_camera_with_no_id_keeps_its_history_over_a_windows_textures() {
    let (Scene { world, assets, camera, .. }, mut renderer) = (stage(BLACK), shared());
    let (sender, ids) = std::sync::mpsc::channel();
    renderer.recipe.before(Step::Composite, Views::Camera, move |_, view| sender.send(view.id).unwrap());
    for _ in 0..2 {
        let like_a_windows = GPU.0.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        renderer.render(&world, &assets, &camera, &like_a_windows).unwrap();
    }
    assert_eq!(ids.recv().unwrap().unwrap(), ids.recv().unwrap().unwrap());
}

#[test]
fn a_mirror_keeps_its_history_when_a_larger_one_takes_its_rank() {
    let (mut scene, mut renderer) = (stage(BLACK), counting(|view| !view.is_camera()));
    let mirror = |scene: &mut Scene, x: f32, side: f32| {
        let quad =
            place(scene, Mesh::quad(), Material::chrome(), Transform::at(x, x / 4.0, 0.0).scaled([side; 3]));
        add(scene, quad, Mirror::default());
    };
    mirror(&mut scene, -4.0, 2.9);
    let screen = Offscreen::linear(&GPU.0, &GPU.1, SIZE[0], SIZE[1]).unwrap();
    let mut counts = |scene: &Scene| {
        renderer.render(&scene.world, &scene.assets, &scene.camera, screen.texture()).unwrap();
        let picture = screen.read().unwrap();
        [40, 120].map(|x| picture[(x, 45)].0[0].round())
    };
    assert_eq!([counts(&scene), counts(&scene)], [[1.0, 0.0], [2.0, 0.0]]);
    mirror(&mut scene, 4.0, 3.0);
    assert_eq!(counts(&scene), [3.0, 1.0]);
}
