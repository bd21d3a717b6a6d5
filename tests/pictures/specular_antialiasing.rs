//! Specular anti-aliasing: highlights that are smaller than a pixel, and normal maps that are finer than one.

use std::f32::consts::PI;

use specula::{ecs::Texture, glam::Affine2};

use crate::kit::*;

const PIXEL: f32 = 0.1;

/// The picture of a ball with this radius in pixels, under a sun or a distant point light of 1 lux.
fn lit_ball(material: &Material, radius: f32, shift: Vec3, point_light: bool) -> Picture {
    let (mut scene, toward) = (stage(BLACK), Vec3::new(0.3, 1.0, 0.2).normalize());
    let pose = Transform { position: shift * PIXEL, ..Transform::IDENTITY };
    place(&mut scene, Mesh::sphere(), material.clone(), pose.scaled([2.0 * radius * PIXEL; 3]));
    if point_light {
        let light = PointLight { intensity: 900.0, shadows: false, ..PointLight::default() };
        scene.world.spawn((Transform { position: 30.0 * toward, ..Transform::IDENTITY }, light));
    } else {
        sun_from(&mut scene, toward, 1.0);
    }
    draw(&scene)
}

#[test]
fn a_highlight_keeps_its_energy_wherever_it_falls_in_a_pixel() {
    let coated = Material {
        clearcoat: Clearcoat { strength: 1.0, roughness: 0.03, ..Clearcoat::default() },
        specular: Specular { strength: 0.0, ..Specular::default() },
        ..Material::color(BLACK)
    };
    for (material, f0) in [(Material::metal(WHITE, 0.05), 1.0), (coated, 0.04)] {
        for material in deferred_and_forward(material) {
            for (radius, point_light) in [(4.0, false), (20.0, false), (8.0, true)] {
                for step in 0..5 {
                    let shift = Vec3::new(0.2, 0.0, 0.13) * step as f32;
                    let energy = radiances(&lit_ball(&material, radius, shift, point_light)).sum::<Vec3>();
                    // A mirror ball scatters the light that it intercepts evenly in all directions.
                    let intensity = f0 * PI * radius * radius / (4.0 * PI);
                    assert_near(energy / intensity, WHITE, 0.1);
                }
            }
        }
    }
}

#[test]
fn a_highlight_on_chrome_has_no_halo() {
    let picture = lit_ball(&Material::chrome(), 40.0, Vec3::ZERO, false);
    assert!((4..40).contains(&radiances(&picture).filter(|radiance| radiance.x > 0.1).count()));
}

#[test]
fn the_mips_of_a_normal_map_turn_its_slopes_into_roughness() {
    // Facets that lean by 0.3 along both axes: the variance of their slopes is 0.18.
    let lean = |at: u32| if at.is_multiple_of(2) { 92 } else { 163 };
    let highlight = |material: &dyn Fn(Option<Texture>) -> Material| {
        let mut scene = stage(BLACK);
        let facets = painted(&mut scene, ColorSpace::Linear, 8, |x, y| [lean(x), lean(y), 245, 255]);
        let fine = Texture { transform: Affine2::from_scale(Vec2::splat(200.0)), ..facets };
        floor(&mut scene, material(Some(fine)), 8.0);
        sun_from(&mut scene, [0.6, 1.0, 0.0], 1.0);
        draw(&scene).at([0.0; 3])
    };
    let rough = highlight(&|_| Material::metal(WHITE, 0.18f32.powf(0.25)));
    let mapped = highlight(&|normal_texture| Material { normal_texture, ..Material::metal(WHITE, 0.1) });
    assert_near(mapped / rough, WHITE, 0.1);

    let coated = |roughness, normal_texture| Material {
        clearcoat: Clearcoat { strength: 1.0, roughness, normal_texture, ..Clearcoat::default() },
        ..Material::metal(BLACK, 0.0)
    };
    let rough = highlight(&|_| coated(0.18f32.powf(0.25), None));
    assert_near(highlight(&|map| coated(0.1, map)) / rough, WHITE, 0.1);
}
