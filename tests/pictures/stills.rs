//! Stills of several jittered samples.

use specula::glam::Mat4;

use crate::kit::*;

fn wire(radiance: f32, width: f32) -> Scene {
    let mut scene = stage(BLACK);
    let pose = Transform::IDENTITY.rotated(Quat::from_rotation_y(0.06)).scaled([40.0, 1.0, width]);
    place(&mut scene, Mesh::quad(), Material::unlit(WHITE * radiance), pose);
    scene
}

fn column_sums(picture: &Picture, rows: std::ops::Range<u32>) -> Vec<f32> {
    (10..150).map(|x| rows.clone().map(|y| picture.pixel(x, y).x).sum()).collect()
}

#[test]
fn a_wire_keeps_its_energy_in_every_column() {
    for (samples, radiance) in [(4, 1.0), (5, 1.0), (16, 50.0)] {
        let mut scene = wire(radiance, 0.03);
        scene.settings.post.samples = Some(samples);
        let sums = column_sums(&draw(&scene), 0..SIZE[1]);
        let mean = sums.iter().sum::<f32>() / sums.len() as f32;
        assert!((mean / radiance - 0.3).abs() < 0.02, "{mean} from {samples} samples");
        assert!(sums.iter().all(|sum| (sum / radiance - 0.3).abs() < 1.5 / samples as f32));
    }
}

#[test]
fn an_edge_that_is_far_brighter_than_white_is_smooth() {
    let mut scene = wire(100.0, 3.0);
    (scene.settings.post.samples, scene.settings.post.antialias) = (Some(4), true);
    let heights = column_sums(&draw(&scene), 0..SIZE[1] / 2);
    let steepest = heights.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    assert!(steepest < 0.3, "the edge steps by {steepest} pixels");
}

#[test]
fn the_samples_of_a_still_share_the_shadow_maps_and_the_post_processing() {
    let (mut scene, mut renderer) = (busy(), shared());
    let (sender, steps) = std::sync::mpsc::channel();
    for step in [Step::Shadows, Step::Lighting, Step::Bloom] {
        let sender = sender.clone();
        renderer
            .recipe
            .after(step, Views::Camera, move |_, view| sender.send((step, view.scene.sample.index)).unwrap());
    }
    let single = crate::support::draw_with(&mut renderer, &scene, SIZE);
    steps.try_iter().for_each(drop);
    scene.settings.post.samples = Some(3);
    let still = crate::support::draw_with(&mut renderer, &scene, SIZE);
    let lighting = [0, 1, 2].map(|index| (Step::Lighting, index));
    assert_eq!(
        Vec::from_iter(steps.try_iter()),
        [&[(Step::Shadows, 0)][..], &lighting, &[(Step::Bloom, 0)]].concat()
    );
    for point in [Vec3::new(0.0, 0.5, 0.5), Vec3::new(-1.5, 0.0, 1.0), behind_glass([0.5, 0.5, 0.0])] {
        assert_near(still.at(point), single.at(point), 0.02);
    }
}

#[test]
fn an_off_centre_projection_shows_that_part_of_the_whole_picture() {
    for mut scene in [busy(), Scene { camera: busy().camera.orthographic(5.0), ..busy() }] {
        // SSR sees only its own part.
        scene.settings.screen_space.max_roughness = 0.0;
        let whole = draw(&scene);
        let mut matrix = Mat4::from_translation(Vec3::NEG_X)
            * Mat4::from_scale(Vec3::new(2.0, 1.0, 1.0))
            * scene.camera.clip_from_view(16.0 / 9.0);
        // Its depth convention does not matter.
        matrix.w_axis.z = -0.3;
        scene.camera.projection = Projection::Custom(matrix);
        let right = crate::support::draw_with(&mut shared(), &scene, [SIZE[0] / 2, SIZE[1]]);
        let pixels = right.image.enumerate_pixels();
        let different =
            pixels.filter(|&(x, y, _)| !right.pixel(x, y).abs_diff_eq(whole.pixel(x + SIZE[0] / 2, y), 0.05));
        let count = different.count();
        assert!(count < 60, "{count} pixels differ");
    }
    let rolled = Mat4::from_rotation_z(0.3) * Camera::default().clip_from_view(1.0);
    assert!(Camera { projection: Projection::Custom(rolled), ..Camera::default() }.validate().is_err());
}
