//! Temporal stability of reflections: along a slow camera path, nothing pops or flickers.

use specula::prelude::*;

use crate::{
    common::*,
    tracer::{Environment, Object, Quality, TestScene},
};

/// The camera moves sideways by 1 cm a frame, and turns a little: about half a pixel of [`LARGE`].
fn camera(frame: u8) -> Camera {
    let along = 0.01 * f32::from(frame);
    Camera::looking_at([0.3 + along, 1.3 + 0.3 * along, 4.5], [0.3 + 0.5 * along, 0.1, 0.0]).unwrap()
}

fn changes(before: &[Vec3], after: &[Vec3]) -> Vec<f32> {
    before.iter().zip(after).map(|(before, after)| (after - before).abs().max_element()).collect()
}

#[test]
fn a_glossy_floor_with_mirrors_changes_as_the_path_tracers_does() {
    let mut objects = vec![
        Object::floor(12.0, Material::metal([0.8; 3], 0.25)),
        Object::block([-1.2, 0.0, 1.4], [2.2, 0.002, 2.0], Material::metal([0.8; 3], 0.15)).mirror(),
        Object::wall([0.5, 0.9, -2.0], [4.0, 1.8], Material::metal([0.9; 3], 0.0)).mirror(),
    ];
    objects.extend(props(Material::unlit));
    let setup = TestScene::new(Vec3::Z, Vec3::ZERO, objects).under(Environment::even(0.2));
    let frames = (0..10).map(|frame| {
        let setup = TestScene { camera: camera(frame), ..setup.clone() };
        let reference = setup.trace([96, 54], Quality { samples: 233, specular: 2, ..Default::default() });
        let (picture, mask) = (draw(&setup.scene(), LARGE).image, reference.mask(|hit| hit.object < 2));
        reference.assert_within(&format!("frame {frame}"), &picture, &mask, [0.025, 0.35]);
        (reference.pick(&picture), reference.radiance, mask)
    });
    let (mut max_ratio, mut max_pop) = (0f32, 0f32);
    for [before, after] in frames.collect::<Vec<_>>().array_windows() {
        let pairs = changes(&before.0, &after.0).into_iter().zip(changes(&before.1, &after.1));
        let pairs: Vec<_> = pairs.zip(&after.2).filter_map(|(pair, &floor)| floor.then_some(pair)).collect();
        let (found, expected) =
            pairs.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        max_ratio = max_ratio.max(found / expected);
        max_pop = pairs.iter().map(|(found, expected)| found - expected).fold(max_pop, f32::max);
    }
    println!(
        "change a frame: at most {max_ratio:.2} times the ray tracer's, and {max_pop:.3} more in any pixel"
    );
    assert!(max_ratio < 1.25 && max_pop < 0.08);
}

#[test]
fn a_small_bright_light_does_not_sparkle_in_a_rough_floor() {
    for source in [Source::Mirror, Source::Ssr] {
        let frames = (0..10).map(|frame| {
            let picture = draw(&source.scene(&TestScene { camera: camera(frame), ..light_over(0.3) }), LARGE);
            let floor = (150..270).flat_map(|y| (140..340).map(move |x| (x, y)));
            // Normalise by the total, since the light itself covers more pixels or fewer from frame to frame.
            let floor: Vec<_> = floor.map(|(x, y)| picture.pixel(x, y)).collect();
            let total = floor.iter().sum::<Vec3>();
            floor.iter().map(|&pixel| pixel / total).collect::<Vec<_>>()
        });
        let frames: Vec<_> = frames.collect();
        let peak = frames[0].iter().map(|pixel| pixel.x).fold(0.0, f32::max);
        let flicker =
            frames.array_windows().flat_map(|[before, after]| changes(before, after)).fold(0.0, f32::max)
                / peak;
        println!(
            "{source:?}: a pixel of a light's reflection changes by at most {:.0}% of the peak a frame",
            100.0 * flicker
        );
        assert!(flicker < 0.15);
    }
}
