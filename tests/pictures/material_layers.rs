//! Material layers: index of refraction, specular, clearcoat and sheen.

use crate::{kit::*, transparency::upright};

fn polished(color: Vec3) -> Material {
    Material { roughness: 0.0, ..Material::color(color) }
}

fn clearcoat_of(strength: f32) -> Clearcoat {
    Clearcoat { strength, ..Clearcoat::default() }
}

/// A material seen at normal incidence, under a white sky.
fn head_on(material: impl FnOnce(&mut Scene) -> Material) -> Picture {
    let mut scene = stage(WHITE);
    let material = material(&mut scene);
    floor(&mut scene, material, 8.0);
    draw(&scene)
}

#[test]
fn the_ior_and_the_specular_factors_set_a_dielectric_s_f0() {
    let tinted = Specular { strength: 0.5, color: Vec3::new(4.0, 2.0, 0.0), ..Specular::default() };
    for (ior, specular, expected) in [
        (2.0, Specular::default(), Vec3::splat(1.0 / 9.0)),
        (1.0, Specular::default(), BLACK),
        (1.5, tinted, Vec3::new(0.08, 0.04, 0.0)),
    ] {
        assert_near(head_on(|_| Material { ior, specular, ..polished(BLACK) }).at([0.0; 3]), expected, 3e-3);
    }
}

#[test]
fn a_clearcoat_reflects_and_attenuates_its_base_opaque_or_blended() {
    for (strength, blended) in [(1.0, false), (0.5, false), (1.0, true)] {
        let glowing = Material { emissive: GREEN, blended, alpha: 0.99, ..Material::metal(RED, 0.0) };
        let picture = head_on(|_| Material { clearcoat: clearcoat_of(strength), ..glowing });
        let coated = (RED + GREEN).lerp(WHITE, 0.04 * strength);
        assert_near(picture.at([0.0; 3]), coated.lerp(WHITE, if blended { 0.01 } else { 0.0 }), 4e-3);
    }
}

#[test]
fn each_texture_of_a_material_layer_scales_its_factor() {
    let halves = |scene: &mut Scene, left, right| Some(blocks(scene, ColorSpace::Linear, 2, &[left, right]));
    let specular = head_on(|scene| {
        let strength_texture = halves(scene, [0, 0, 0, 255], [255, 255, 255, 51]);
        let color_texture = halves(scene, [255, 0, 0, 0], [255; 4]);
        let specular = Specular { strength_texture, color_texture, ..Specular::default() };
        Material { ior: 3.0, specular, ..polished(BLACK) }
    });
    assert_near(specular.at([-2.0, 0.0, 0.0]), RED * 0.25, 4e-3);
    assert_near(specular.at([2.0, 0.0, 0.0]), WHITE * 0.05, 4e-3);

    let layers = head_on(|scene| Material {
        clearcoat: Clearcoat {
            strength_texture: halves(scene, [255, 0, 0, 0], [0, 255, 255, 255]),
            ..clearcoat_of(1.0)
        },
        sheen: Sheen {
            color: WHITE,
            roughness: 1.0,
            color_texture: halves(scene, [0; 4], [0, 0, 255, 0]),
            ..Sheen::default()
        },
        ..Material::metal(BLACK, 0.0)
    });
    assert_near(layers.at([-2.0, 0.0, 0.0]), WHITE * 0.04, 3e-3);
    assert!(layers.at([2.0, 0.0, 0.0]).z > 0.1 && layers.at([2.0, 0.0, 0.0]).x < 2e-3);
}

#[test]
fn a_clearcoat_over_a_rough_base_reflects_sharply_by_mirror_and_by_ssr() {
    for mirror in [true, false] {
        let mut scene = stage(BLACK);
        scene.camera = eye([0.0, 1.0, 4.0], [0.0; 3]);
        let specular = Specular { strength: 0.0, ..Specular::default() };
        let wood = floor(
            &mut scene,
            Material { clearcoat: clearcoat_of(1.0), specular, ..Material::color(BLACK) },
            20.0,
        );
        place(&mut scene, Mesh::quad(), Material::unlit(RED), upright([0.0, 0.5, -2.0], 0.8));
        if mirror {
            add(&mut scene, wood, Mirror::default());
        }
        let picture = draw(&scene);
        assert_near(picture.at([0.0; 3]), RED * (0.04 + 0.96 * (1.0 - 1.0 / 17f32.sqrt()).powi(5)), 0.015);
        assert_near(picture.at([0.4, 0.0, 0.0]), BLACK, 1e-3);
    }
}

#[test]
fn a_white_ball_with_any_material_layer_vanishes_in_a_white_furnace_and_sheen_gathers_at_its_outline() {
    let sheen = |color| Sheen { color, roughness: 0.5, ..Sheen::default() };
    let ball = |material| {
        let mut scene = stage(WHITE);
        place(&mut scene, Mesh::sphere(), material, Transform::IDENTITY.scaled([8.0; 3]));
        draw(&scene)
    };
    let all =
        ball(Material { ior: 1.8, clearcoat: clearcoat_of(0.7), sheen: sheen(WHITE), ..Material::default() });
    radiances(&all).for_each(|radiance| assert_near(radiance, WHITE, 0.01));

    let velvet = ball(Material { sheen: sheen(RED), ..Material::metal(BLACK, 1.0) });
    assert!(velvet.at([3.8, 0.0, 0.0]).x > 3.0 * velvet.at([0.0; 3]).x && velvet.at([0.0; 3]).x > 0.02);
}

#[test]
fn sheen_under_a_sun_is_the_analytic_lobe() {
    let mut scene = stage(BLACK);
    let sheen = Sheen { color: RED, roughness: 1.0, ..Sheen::default() };
    let specular = Specular { strength: 0.0, ..Specular::default() };
    floor(&mut scene, Material { sheen, specular, ..Material::color(BLACK) }, 8.0);
    let direction = -Vec3::new(3f32.sqrt(), 1.0, 0.0);
    scene.world.spawn((Sun { direction, illuminance: 10.0, shadow_distance: 0.0, ..Sun::default() },));
    // 60 degrees from the eye: the halfway vector's sine is a half, and so is the light's cosine.
    let expected = 10.0 * (3.0 * 0.5 / std::f32::consts::TAU) / 4.0 * 0.5;
    assert_near(draw(&scene).at([0.0; 3]), RED * expected, 3e-3);
}
