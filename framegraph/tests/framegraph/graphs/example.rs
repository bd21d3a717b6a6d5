//! Runs the standalone example, and checks its picture.

#[expect(dead_code, reason = "its `main` only saves the picture")]
#[path = "../../../examples/standalone.rs"]
mod standalone;

use std::f32::consts::TAU;

use crate::GPU;

#[test]
fn the_comet_has_a_fading_trail_and_a_glow() {
    let picture = standalone::render(&GPU.0, &GPU.1).unwrap();
    let red = |turns: f32, radius: f32| {
        let (sin, cos) = (turns * TAU).sin_cos();
        let [x, y] = [cos, sin].map(|axis| ((0.5 + radius * axis) * picture.width() as f32) as u32);
        picture[(x, y)][0]
    };
    let (head, orbit) = (0.75, 0.3);
    let trail = [0.0, 0.2, 0.4, 0.6].map(|behind| red(head - behind, orbit));
    let dark = red(0.125, 0.69);
    assert!(trail[0] > 240 && trail.is_sorted_by(|a, b| a > b) && trail[3] > dark + 40, "{trail:?}");
    assert!(red(head + 0.125, orbit) < trail[3], "nothing is ahead of it");
    let glow = [0.06, 0.1, 0.16].map(|away| red(head, orbit + away));
    assert!(glow.is_sorted_by(|a, b| a > b) && glow[2] > dark, "{glow:?} against {dark}");
}
