//! Motion blur.

use crate::kit::*;

/// The middle row of a white square, 30 pixels wide, after a step of this many pixels to the right.
fn row_after(step: f32, blur: Option<MotionBlur>) -> Vec<f32> {
    let mut scene = stage(BLACK);
    scene.settings.post.motion_blur = blur;
    let square = floor(&mut scene, Material::unlit(WHITE), 3.0);
    place(&mut scene, Mesh::quad(), Material::unlit(GREEN), Transform::at(1.5, 1.0, 1.0).scaled([0.6; 3]));
    let picture = play(&mut shared(), &mut scene, 2, |scene, frame| {
        add(scene, square, Transform::at((frame as f32 - 1.0) * step / 10.0, 0.0, 0.0).scaled([3.0; 3]));
    });
    // A thing at rest in front of the streak stays sharp, and nothing spreads across the motion.
    assert_near(picture.at([1.25, 1.0, 1.0]), GREEN, 0.01);
    assert_near(picture.at([0.0, 0.0, -1.55]), BLACK, 0.01);
    (0..SIZE[0]).map(|x| (36..44).map(|y| picture.pixel(x, y).x).sum::<f32>() / 8.0).collect()
}

fn blurred_pixels(row: &[f32]) -> usize {
    row.iter().filter(|value| (0.03..0.97).contains(*value)).count()
}

#[test]
fn an_edge_is_smeared_over_its_path_while_the_shutter_is_open() {
    for (shutter, pixels) in [(1.0, 8), (0.5, 4)] {
        let row = row_after(8.0, Some(MotionBlur { shutter }));
        assert!(blurred_pixels(&row).abs_diff(2 * pixels) <= 2, "{row:?}");
        assert!((row.iter().sum::<f32>() - 30.0).abs() < 0.6, "{row:?}");
        // The square's right edge is at 95.
        assert!(((row[94] + row[95]) / 2.0 - 0.5).abs() < 0.1, "{row:?}");
    }
}

#[test]
fn nothing_is_blurred_by_default_at_rest_or_after_a_teleport() {
    let blur = Some(MotionBlur::default());
    for (step, blur) in [(8.0, None), (0.0, blur), (60.0, blur)] {
        assert_eq!(blurred_pixels(&row_after(step, blur)), 0, "a step of {step}");
    }
}
