//! Thin-film interference, against Airy's formula.

use std::f32::consts::TAU;

use crate::kit::*;

/// The exact reflectance of a film on glass at normal incidence, for one wavelength.
fn airy(ior: f32, thickness: f32, wavelength: f32) -> f32 {
    let (top, bottom) = ((1.0 - ior) / (1.0 + ior), (ior - 1.5) / (ior + 1.5));
    let beat = 2.0 * top * bottom * (TAU * 2.0 * ior * thickness / wavelength).cos();
    (top * top + bottom * bottom + beat) / (1.0 + (top * bottom).powi(2) + beat)
}

fn filmed(strength: f32, ior: f32, thickness: f32) -> Material {
    let iridescence = Iridescence { strength, ior, thickness, ..Iridescence::default() };
    Material { iridescence, roughness: 0.0, ..Material::color(BLACK) }
}

#[test]
fn a_film_on_glass_reflects_as_airy_s_formula_says() {
    // No film, an anti-reflection coating, a quarter wave of a dense film, and a thicker one that is magenta.
    for (strength, ior, thickness) in
        [(1.0, 2.0, 0.0), (1.0, 1.22, 112.0), (0.5, 2.0, 68.0), (1.0, 2.0, 135.0)]
    {
        let film = Vec3::new(620.0, 540.0, 450.0).map(|wavelength| airy(ior, thickness, wavelength));
        for material in deferred_and_forward(filmed(strength, ior, thickness)) {
            let mut scene = stage(WHITE);
            floor(&mut scene, material, 8.0);
            assert_near(draw(&scene).at([0.0; 3]), Vec3::splat(0.04).lerp(film, strength), 0.015);
        }
    }
}

#[test]
fn a_film_colours_the_highlight_of_a_sun_as_it_colours_the_sky() {
    let hue = |sky: Vec3, illuminance| {
        let mut scene = stage(sky);
        floor(&mut scene, Material { roughness: 0.3, ..filmed(1.0, 2.0, 260.0) }, 8.0);
        sun_from(&mut scene, Vec3::Y, illuminance);
        draw(&scene).at([0.0; 3]).normalize()
    };
    assert_near(hue(BLACK, 1.0), hue(WHITE, 0.0), 0.02);
    assert!(hue(BLACK, 1.0).min_element() < 0.4);
}
