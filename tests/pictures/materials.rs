//! The material's BRDF, emission, sidedness and alpha test.

use std::f32::consts::PI;

use crate::kit::*;

const CLAY: Vec3 = Vec3::new(0.8, 0.4, 0.2);

#[test]
fn an_unlit_surface_shows_its_colour_in_any_light() {
    let mut scene = stage(Vec3::splat(3.0));
    scene.world.spawn((Sun::default(),));
    floor(&mut scene, Material::unlit(CLAY), 4.0);
    let picture = draw(&scene);
    assert_near(picture.at([1.0, 0.0, 1.0]), CLAY, 1e-3);
    assert_near(picture.at([2.1, 0.0, 1.0]), [3.0; 3], 3e-3);
}

#[test]
fn emission_adds_to_the_light_and_stays_finite() {
    let glowing = |emissive| {
        let mut scene = stage(WHITE);
        let quad = floor(&mut scene, Material { emissive, ..Material::color(CLAY) }, 4.0);
        add(&mut scene, quad, DIFFUSE_ONLY);
        draw(&scene).at([0.0; 3])
    };
    assert_near(glowing(Vec3::new(5.0, 0.0, 0.5)), CLAY + Vec3::new(5.0, 0.0, 0.5), 0.01);
    assert_near(glowing(Vec3::splat(1e9)), [65504.0; 3], 64.0);
}

#[test]
fn the_sun_lights_a_diffuse_surface_by_the_cosine() {
    for degrees in [0f32, 45.0, 80.0, 100.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let tint = Vec3::new(1.0, 0.5, 2.0);
        let lit = |color| {
            let mut scene = stage(BLACK);
            let direction = Vec3::new(sin, -cos, 0.0) * 7.0;
            scene.world.spawn((Sun { direction, color: tint, illuminance: 2.0, shadow_distance: 0.0 },));
            let quad = floor(&mut scene, Material::color(color), 4.0);
            add(&mut scene, quad, DIFFUSE_ONLY);
            draw(&scene).at([0.0; 3])
        };
        // Black has the same highlight, and nothing else.
        assert_near(lit(CLAY) - lit(BLACK), CLAY * tint * 2.0 * cos.max(0.0) / PI, 4e-3);
    }
}

#[test]
fn sky_light_mixes_above_and_below_by_the_normal() {
    let mut scene = stage(BLACK);
    for sky in scene.world.query_mut::<&mut Sky>() {
        (sky.above, sky.below) = (BLUE, RED);
    }
    scene.camera = eye([0.0, 0.0, 9.0], [0.0; 3]).orthographic(9.0);
    let ball = place(&mut scene, Mesh::sphere(), Material::default(), Transform::IDENTITY.scaled([8.0; 3]));
    add(&mut scene, ball, DIFFUSE_ONLY);
    let picture = draw(&scene);
    for y in [-3.45, -1.05, 0.05, 2.05, 3.65] {
        assert_near(picture.at([0.05, y, 0.0]), RED.lerp(BLUE, 0.5 + 0.5 * y / 4.0), 0.01);
    }
}

#[test]
fn white_objects_vanish_in_a_white_furnace() {
    let mut scene = stage(WHITE);
    for (metallic, z) in [(0.0, -3.0), (0.5, 0.0), (1.0, 3.0)] {
        for (roughness, x) in [(0.0, -6.0), (0.2, -3.0), (0.5, 0.0), (0.8, 3.0), (1.0, 6.0)] {
            let white = Material { metallic, roughness, ..Material::default() };
            place(&mut scene, Mesh::sphere(), white, Transform::at(x, 0.0, z).scaled([2.8; 3]));
        }
    }
    let picture = draw(&scene);
    assert_eq!(picture.report.instances, 15);
    radiances(&picture).for_each(|radiance| assert_near(radiance, WHITE, 0.01));
}

#[test]
fn seen_head_on_a_metal_reflects_its_colour_and_a_dielectric_four_percent() {
    let mut scene = stage(WHITE);
    place(&mut scene, Mesh::quad(), Material::metal(CLAY, 0.0), Transform::at(-1.0, 0.0, 0.0));
    let gloss = Material { roughness: 0.0, ..Material::color(BLACK) };
    place(&mut scene, Mesh::quad(), gloss, Transform::at(1.0, 0.0, 0.0));
    let picture = draw(&scene);
    assert_near(picture.at([-1.0, 0.0, 0.0]), CLAY, 5e-3);
    assert_near(picture.at([1.0, 0.0, 0.0]), [0.04; 3], 1e-3);
}

#[test]
fn only_a_double_sided_surface_shows_from_behind_and_is_lit_on_that_side() {
    let mut scene = stage(BLACK);
    for sky in scene.world.query_mut::<&mut Sky>() {
        (sky.above, sky.below) = (BLUE, RED);
    }
    for (x, double_sided) in [(-1.0, false), (1.0, true)] {
        let face_down = Transform::at(x, 0.0, 0.0).rotated(Quat::from_rotation_x(PI));
        let quad =
            place(&mut scene, Mesh::quad(), Material { double_sided, ..Material::default() }, face_down);
        add(&mut scene, quad, DIFFUSE_ONLY);
    }
    let picture = draw(&scene);
    assert_near(picture.at([-1.0, 0.0, 0.0]), RED, 5e-3);
    assert_near(picture.at([1.0, 0.0, 0.0]), BLUE, 5e-3);
}

#[test]
fn vertex_colours_are_interpolated_and_multiply_the_material() {
    let mut scene = stage(BLACK);
    let mesh = edited(Mesh::quad(), |vertex| vertex.color = [vertex.uv[0].x, vertex.uv[0].y, 0.5, 1.0]);
    place(&mut scene, mesh, Material::unlit(CLAY), Transform::IDENTITY.scaled([8.0; 3]));
    let expected = CLAY * Vec3::new(0.5 + 2.05 / 8.0, 0.5 - 1.05 / 8.0, 0.5);
    assert_near(draw(&scene).at([2.05, 0.0, -1.05]), expected, 2e-3);
}

#[test]
fn a_mask_cuts_where_the_product_of_the_alphas_is_below_the_cutoff() {
    let mut scene = stage(BLUE);
    let color_texture = Some(blocks(&mut scene, ColorSpace::Srgb, 2, &[[255, 0, 0, 200], [255, 0, 0, 255]]));
    let masked = Material { color_texture, alpha: 0.8, alpha_cutoff: Some(0.5), ..Material::unlit(WHITE) };
    let faded = edited(Mesh::quad(), |vertex| vertex.color[3] = 0.7);
    place(&mut scene, faded.clone(), masked.clone(), Transform::IDENTITY.scaled([2.0; 3]));
    place(&mut scene, faded, Material { alpha_cutoff: None, ..masked }, Transform::at(4.0, 0.0, 0.0));
    let picture = draw(&scene);
    assert_near(picture.at([-0.5, 0.0, 0.0]), BLUE, 1e-3);
    assert_near(picture.at([0.5, 0.0, 0.0]), RED, 1e-3);
    assert_near(picture.at([3.75, 0.0, 0.0]), RED, 1e-3);
}
