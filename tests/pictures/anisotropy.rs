//! Anisotropic reflections, of lights and along the fallback chain.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::{kit::*, transparency::upright};

fn brushed(roughness: f32, strength: f32, rotation: f32) -> Material {
    Material {
        anisotropy: Anisotropy { strength, rotation, texture: None },
        ..Material::metal(WHITE, roughness)
    }
}

#[test]
fn a_sun_s_highlight_is_the_anisotropic_ggx_lobe_turned_counter_clockwise() {
    let (narrow, wide, tilt) = (0.04f32, 0.04 + 0.96 * 0.25, 0.4f32);
    // A quad's tangent is +X, and its bitangent -Z.
    let toward = Vec3::new(tilt.sin() * 0.6, tilt.cos(), -tilt.sin() * 0.8);
    let along = 0.8f32.atan2(0.6);
    for (rotation, alpha) in [(along, wide), (along + FRAC_PI_2, narrow)] {
        let (sin, cos) = (tilt / 2.0).sin_cos();
        let ndf = 1.0 / (PI * wide * narrow * ((sin / alpha).powi(2) + cos * cos).powi(2));
        let visibility = 0.5 / (tilt.cos() + (alpha * tilt.sin()).hypot(tilt.cos()));
        let expected = ndf * visibility * tilt.cos();
        for material in deferred_and_forward(brushed(0.2, 0.5, rotation)) {
            let mut scene = stage(BLACK);
            floor(&mut scene, material, 8.0);
            sun_from(&mut scene, toward, 1.0);
            assert_near(draw(&scene).at([0.0; 3]) / expected, WHITE, 0.02);
        }
    }
}

#[test]
fn the_sky_s_horizon_is_blurred_along_the_tangent_alone() {
    // A wall that is tilted up by this angle shows the sky in the share of its microfacets that lean down by less.
    let (tilt, wide) = (0.1f32, 0.16);
    let share = 0.5 + 0.5 * tilt.tan() / tilt.tan().hypot(wide);
    // The lookups along a level tangent are as high as they are wide, which blurs the horizon a little.
    for (rotation, expected, tolerance) in [(0.0, 1.0, 0.1), (FRAC_PI_2, share, 0.03)] {
        for material in deferred_and_forward(brushed(0.0, wide.sqrt(), rotation)) {
            let mut scene =
                Scene { camera: eye([0.0, 0.0, 9.0], [0.0; 3]).orthographic(9.0), ..stage(BLACK) };
            scene.world.clear();
            scene.world.spawn((Sky { below: BLACK, ..Sky::even(WHITE) },));
            let pose = Transform::IDENTITY.rotated(Quat::from_rotation_x(FRAC_PI_2 - tilt));
            place(&mut scene, Mesh::quad(), material, pose);
            assert_near(draw(&scene).at([0.0; 3]), WHITE * expected, tolerance);
        }
    }
}

#[test]
fn a_mirror_and_ssr_blur_along_the_tangent_alone() {
    for mirror in [true, false] {
        // The radiance beside the image of a pane, and beyond it.
        let [along_x, along_z] = [0.0, FRAC_PI_2].map(|rotation| {
            let mut scene = Scene { camera: eye([0.0, 3.0, 3.0], [0.0; 3]), ..stage(BLACK) };
            let plate = floor(&mut scene, brushed(0.0, 0.35, rotation), 20.0);
            place(&mut scene, Mesh::quad(), Material::unlit(RED), upright([0.0, 1.2, -1.2], 0.8));
            if mirror {
                add(&mut scene, plate, Mirror::default());
            }
            let picture = draw(&scene);
            [[0.48, 0.0, 0.0], [0.0, 0.0, 0.52]].map(|at| picture.at(at).x)
        });
        assert!(along_x[0] > 0.05 && along_z[1] > 0.05, "{along_x:?} {along_z:?}");
        assert!(along_x[0] > 2.0 * along_z[0] && along_z[1] > 2.0 * along_x[1], "{along_x:?} {along_z:?}");
    }
}
