//! Frames are independent: in sequence, split into `extract` and `record`, and on two renderers.

use specula::framegraph::Options;

use crate::{
    kit::*,
    support::{draw_with, renderer},
};

fn filled(color: Vec3) -> Scene {
    let mut scene = stage(BLUE);
    floor(&mut scene, Material::unlit(color), 100.0);
    scene
}

fn target() -> Offscreen {
    Offscreen::new(&GPU.0, &GPU.1, 16, 9).unwrap()
}

#[track_caller]
fn assert_all(target: &Offscreen, expected: [u8; 4]) {
    target.read().unwrap().pixels().for_each(|pixel| assert_eq!(pixel.0, expected));
}

fn extract(renderer: &mut Renderer, scene: &Scene, target: &Offscreen) {
    renderer.extract(&scene.world, &scene.assets, &[Shot::new(scene.camera, target.texture())]).unwrap();
}

#[test]
fn red_on_the_first_frame_and_green_on_the_second_are_read_back_in_turn() {
    let (mut renderer, target) = (renderer(&filled(RED)), target());
    for (scene, expected) in [(filled(RED), [255, 0, 0, 255]), (filled(GREEN), [0, 255, 0, 255])] {
        renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
        assert_all(&target, expected);
    }
}

#[test]
fn two_frames_in_one_encoder_keep_their_own_data() {
    let (mut renderer, targets) = (shared(), [target(), target()]);
    let mut encoder = GPU.0.create_command_encoder(&Default::default());
    let mut scene = filled(WHITE);
    let decal = scene.world.spawn((downward([0.0; 3], [50.0; 3]),));
    for (target, color) in targets.iter().zip([RED, GREEN]) {
        add(&mut scene, decal, Decal::color(color));
        extract(&mut renderer, &scene, target);
        renderer.record(&mut encoder).unwrap();
        // A recorded frame must also survive an edit of its material.
        let material = *scene.world.query_mut::<&Handle<Material>>().into_iter().next().unwrap();
        scene.assets.get_mut(material).unwrap().color = GREEN;
    }
    GPU.1.submit([encoder.finish()]);
    assert_all(&targets[0], [255, 0, 0, 255]);
    assert_all(&targets[1], [0, 255, 0, 255]);
}

#[test]
fn nothing_that_happens_after_extract_changes_the_frame() {
    let (mut renderer, target, scene) = (shared(), target(), filled(RED));
    extract(&mut renderer, &scene, &target);
    drop(scene);
    renderer.settings.post.exposure = 0.0;
    let mut encoder = GPU.0.create_command_encoder(&Default::default());
    renderer.record(&mut encoder).unwrap();
    GPU.1.submit([encoder.finish()]);
    assert_all(&target, [255, 0, 0, 255]);
}

#[test]
fn two_renderers_on_one_device_leave_each_other_alone() {
    let scenes = [filled(RED), filled(GREEN)];
    let (mut renderers, targets) = (scenes.each_ref().map(renderer), [target(), target()]);
    let mut encoder = GPU.0.create_command_encoder(&Default::default());
    for ((renderer, scene), target) in renderers.iter_mut().zip(&scenes).zip(&targets) {
        extract(renderer, scene, target);
    }
    for renderer in renderers.iter_mut().rev() {
        renderer.record(&mut encoder).unwrap();
    }
    GPU.1.submit([encoder.finish()]);
    assert_all(&targets[0], [255, 0, 0, 255]);
    assert_all(&targets[1], [0, 255, 0, 255]);
}

#[test]
fn a_steady_frame_creates_nothing_and_repeats_the_first() {
    let scene = busy();
    let (mut renderer, target) = (renderer(&scene), target());
    let frames = [(); 4].map(|()| {
        let report = renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
        (report.graph, target.read().unwrap())
    });
    assert!(frames[0].0.created > 0);
    for (stats, picture) in &frames[1..] {
        assert_eq!((stats.created, stats.held_bytes), (0, frames[0].0.held_bytes));
        assert!(*picture == frames[0].1);
    }
}

#[test]
fn reuse_and_pass_culling_do_not_change_the_picture() {
    let (scene, mut renderer) = (busy(), shared());
    let optimized = draw_with(&mut renderer, &scene, SIZE);
    let memory = renderer.capture().unwrap().report_mut().memory;
    assert!(memory.with_reuse < memory.without_reuse, "the scene reuses nothing");
    *renderer.graph_options() = Options { cull_passes: false, reuse: false };
    assert!(draw_with(&mut renderer, &scene, SIZE).image == optimized.image);
}

#[test]
fn the_middle_pixel_is_the_same_at_one_pixel_and_at_odd_sizes() {
    let mut scene = busy();
    scene.camera = eye([2.0, 2.0, 4.0], [0.0, 0.5, 0.5]);
    let middle = |size: [u32; 2]| {
        let picture = draw_with(&mut shared(), &scene, size);
        assert!(radiances(&picture).all(|radiance| radiance.is_finite() && radiance.max_element() > 0.0));
        picture.pixel(size[0] / 2, size[1] / 2)
    };
    let expected = middle([161, 91]);
    assert!(expected.x > 5.0 * expected.y, "it is not the red cube: {expected}");
    for size in [[1, 1], [1, 33], [67, 1], [3, 5], [129, 65]] {
        assert_near(middle(size), expected, 2e-3);
    }
}
