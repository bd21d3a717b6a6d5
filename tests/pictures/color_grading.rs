//! Colour grading: white balance, contrast, saturation and look-up tables.

use specula::Error;

use crate::kit::*;

fn graded(radiance: impl Into<Vec3>, grading: ColorGrading, lut: Option<ColorLut>) -> Vec3 {
    let mut scene = stage(radiance.into());
    let lut = lut.map(|lut| scene.assets.add(lut));
    scene.settings.post.color_grading = Some(ColorGrading { lut, ..grading });
    draw(&scene).pixel(0, 0)
}

#[test]
fn white_balance_makes_light_of_its_temperature_grey() {
    let plain = ColorGrading::default();
    // CIE illuminant A, a black body at 2856 K, in linear sRGB.
    let tungsten = Vec3::new(1.845, 0.826, 0.233) * 0.5;
    assert_near(graded(tungsten, ColorGrading { temperature: 2856.0, ..plain }, None), [0.5; 3], 0.025);
    let magenta = graded([0.5; 3], ColorGrading { tint: 1.0, ..plain }, None);
    assert!(magenta.x > 0.55 && magenta.y < 0.48 && magenta.z > 0.55, "{magenta}");
}

#[test]
fn contrast_pivots_on_middle_grey_and_saturation_keeps_the_luminance() {
    let plain = ColorGrading::default();
    assert_near(
        graded([0.09, 0.18, 0.36], ColorGrading { contrast: 2.0, ..plain }, None),
        [0.045, 0.18, 0.72],
        2e-3,
    );
    assert_near(graded(GREEN, ColorGrading { saturation: 0.0, ..plain }, None), [0.7152; 3], 1e-3);
    assert_eq!(graded(BLACK, ColorGrading { contrast: 0.1, ..plain }, None), BLACK);
}

#[test]
fn a_lut_maps_encoded_colours_between_its_entries() {
    let linear = |bytes: [u8; 3]| Vec3::from(bytes.map(from_srgb));
    // It rotates the channels, and inverts one.
    let lut = ColorLut::from_fn(5, |at| Vec3::new(at.y as f32, at.z as f32, 4.0 - at.x as f32) / 4.0);
    for [r, g, b] in [[200, 30, 100], [10, 250, 140], [90, 90, 90], [80, 80, 255], [0, 70, 70]] {
        let found = graded(linear([r, g, b]), ColorGrading::default(), Some(lut.clone()));
        assert_near(found, linear([g, b, 255 - r]), 2e-3);
    }
    let mut wide = ColorLut::from_fn(2, |at| at.as_vec3());
    wide.domain = [-WHITE, WHITE];
    assert_near(
        graded(linear([1, 51, 255]), ColorGrading::default(), Some(wide)),
        linear([128, 153, 255]),
        2e-3,
    );
}

#[test]
fn a_lut_that_was_removed_is_an_error() {
    let (mut scene, mut renderer) = (stage(WHITE), shared());
    let lut = scene.assets.add(ColorLut::from_fn(2, |at| at.as_vec3()));
    scene.assets.remove(lut);
    renderer.settings.post.color_grading = Some(ColorGrading { lut: Some(lut), ..ColorGrading::default() });
    let target = Offscreen::new(&GPU.0, &GPU.1, 4, 4).unwrap();
    let result = renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture());
    assert!(matches!(result, Err(Error::NoSuchLut)));
}
