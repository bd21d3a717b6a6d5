//! Along a slow camera path, nothing pops or flickers.

use specula::prelude::*;

use crate::{
    studio::*,
    tracer::{Effort, Environment, Stage, Thing},
};

/// Sideways by 1 cm a frame, and turning a little: about half a pixel of [`LARGE`].
fn camera(frame: u8) -> Camera {
    let along = 0.01 * f32::from(frame);
    Camera::looking_at([0.3 + along, 1.3 + 0.3 * along, 4.5], [0.3 + 0.5 * along, 0.1, 0.0]).unwrap()
}

fn changes(before: &[Vec3], after: &[Vec3]) -> Vec<f32> {
    before.iter().zip(after).map(|(before, after)| (after - before).abs().max_element()).collect()
}

#[test]
fn a_glossy_floor_with_mirrors_changes_as_the_ray_tracers_does() {
    let mut things = vec![
        Thing::floor(12.0, Material::metal([0.8; 3], 0.25)),
        Thing::block([-1.2, 0.0, 1.4], [2.2, 0.002, 2.0], Material::metal([0.8; 3], 0.15)).mirror(),
        Thing::wall([0.5, 0.9, -2.0], [4.0, 1.8], Material::metal([0.9; 3], 0.0)).mirror(),
    ];
    things.extend(props(Material::unlit));
    let stage = Stage::new(Vec3::Z, Vec3::ZERO, things).under(Environment::even(0.2));
    let frames = (0..10).map(|frame| {
        let stage = Stage { camera: camera(frame), ..stage.clone() };
        let truth = stage.trace([96, 54], Effort { samples: 233, specular: 2, ..Default::default() });
        let (picture, mask) = (draw(&stage.scene(), LARGE).image, truth.mask(|hit| hit.thing < 2));
        truth.judge(&format!("frame {frame}"), &picture, &mask, [0.025, 0.35]);
        (truth.pick(&picture), truth.radiance, mask)
    });
    let (mut most_ratio, mut most_pop) = (0f32, 0f32);
    for [before, after] in frames.collect::<Vec<_>>().array_windows() {
        let pairs = changes(&before.0, &after.0).into_iter().zip(changes(&before.1, &after.1));
        let pairs: Vec<_> = pairs.zip(&after.2).filter_map(|(pair, &floor)| floor.then_some(pair)).collect();
        let (found, due) = pairs.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        most_ratio = most_ratio.max(found / due);
        most_pop = pairs.iter().map(|(found, due)| found - due).fold(most_pop, f32::max);
    }
    println!(
        "change a frame: at most {most_ratio:.2} times the ray tracer's, and {most_pop:.3} more in any pixel"
    );
    assert!(most_ratio < 1.25 && most_pop < 0.08);
}

#[test]
fn a_small_bright_lamp_does_not_sparkle_in_a_rough_floor() {
    for rung in [Rung::Mirror, Rung::Trace] {
        let frames = (0..10).map(|frame| {
            let picture = draw(&rung.scene(&Stage { camera: camera(frame), ..lamp_over(0.3) }), LARGE);
            let floor = (150..270).flat_map(|y| (140..340).map(move |x| (x, y)));
            // Shares of the total, since the lamp itself covers more pixels or fewer from frame to frame.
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
            "{rung:?}: a pixel of a lamp's reflection changes by at most {:.0}% of the peak a frame",
            100.0 * flicker
        );
        assert!(flicker < 0.15);
    }
}
