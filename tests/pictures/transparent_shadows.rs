//! The coloured shadows of transparent casters, from the sun and from a point light.

use specula::ecs::{BlendMode, Film, Liquid, Volume, Water};

use crate::{kit::*, punctual_lights::night, shadow_contact::light_from};

/// The light that a pane of glass does not reflect.
const UNREFLECTED: f32 = 0.96;

fn veil(alpha: f32) -> Material {
    Material { alpha, blended: true, ..Material::color(BLACK) }
}

/// The place of a caster at some height, between the origin and a light at 45 degrees.
fn toward_light(height: f32) -> Transform {
    Transform::at(height, height, 0.0)
}

fn sheet(scene: &mut Scene, material: Material, height: f32) {
    place(scene, Mesh::quad(), material, toward_light(height).scaled([0.8; 3]));
}

/// Asserts the factor by which some casters change the light at the origin, for both kinds of light.
#[track_caller]
fn assert_transmits(stage: fn() -> Scene, casters: impl Fn(&mut Scene), expected: impl Into<Vec3> + Copy) {
    for punctual in [false, true] {
        let mut scene = stage();
        light_from(&mut scene, [1.0, 1.0, 0.0], punctual);
        let open = draw(&scene).at(Vec3::ZERO);
        assert!(open.min_element() > 0.1);
        casters(&mut scene);
        assert_near(draw(&scene).at(Vec3::ZERO) / open, expected, 0.015);
    }
}

#[test]
fn a_blended_caster_stops_its_alpha_from_any_source_and_from_either_side() {
    assert_transmits(night, |scene| sheet(scene, veil(0.7), 2.0), [0.3; 3]);
    let textured = |scene: &mut Scene| {
        let color_texture = Some(blocks(scene, ColorSpace::Srgb, 1, &[[255, 255, 255, 102]]));
        sheet(scene, Material { color_texture, ..veil(1.0) }, 2.0);
    };
    assert_transmits(night, textured, [0.6; 3]);
    let upside_down = |scene: &mut Scene| {
        let mesh = edited(Mesh::quad(), |vertex| vertex.color[3] = 0.5);
        place(scene, mesh, veil(0.5), toward_light(2.0).rotated(Quat::from_rotation_x(std::f32::consts::PI)));
    };
    assert_transmits(night, upside_down, [0.75; 3]);
    let shaded = |scene: &mut Scene| {
        let source =
            "fn surface(at: Fragment, given: Surface) -> Surface { var s = given; s.alpha = 0.2; return s; }";
        let source = format!("import specula::surface::{{Fragment, Surface}};\n{source}");
        let shader = Some(scene.assets.add(SurfaceShader::new("veil.wgsl", source)));
        sheet(scene, Material { shader, ..veil(1.0) }, 2.0);
    };
    assert_transmits(night, shaded, [0.8; 3]);
}

#[test]
fn layers_of_glass_and_alpha_multiply() {
    let (amber, teal) = (Vec3::new(1.0, 0.6, 0.2), Vec3::new(0.3, 0.9, 0.8));
    let layers = |scene: &mut Scene| {
        sheet(scene, Material::glass(amber), 3.0);
        sheet(scene, veil(0.25), 2.0);
        sheet(scene, Material::glass(teal), 1.0);
    };
    assert_transmits(night, layers, amber * teal * 0.75 * UNREFLECTED * UNREFLECTED);
}

#[test]
fn a_volume_absorbs_by_its_scaled_thickness() {
    let attenuation_color = Vec3::new(0.9, 0.5, 0.3);
    let volume =
        Volume { thickness: 1.0, attenuation_color, attenuation_distance: 0.75, ..Volume::default() };
    let block = |scene: &mut Scene| {
        place(
            scene,
            Mesh::cube(),
            Material { volume, ..Material::glass(WHITE) },
            toward_light(3.0).scaled([1.5; 3]),
        );
    };
    assert_transmits(night, block, attenuation_color * attenuation_color * UNREFLECTED);
}

#[test]
fn an_opaque_receiver_is_shadowed_only_by_the_casters_in_front_of_it() {
    assert_transmits(night, |scene| sheet(scene, veil(0.9), -1.0), WHITE);
    let around =
        |scene: &mut Scene| [2.0, 1.0, -3.0].into_iter().for_each(|height| sheet(scene, veil(0.5), height));
    assert_transmits(night, around, [0.25; 3]);
}

#[test]
fn a_transparent_receiver_is_shadowed_by_those_in_front_and_not_by_itself() {
    fn gauze() -> Scene {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material { color: WHITE, ..veil(0.6) }, 4.0);
        scene
    }
    assert_transmits(gauze, |scene| sheet(scene, veil(0.9), -3.0), WHITE);
    assert_transmits(gauze, |scene| sheet(scene, veil(0.5), 3.0), [0.5; 3]);
    let between =
        |scene: &mut Scene| [3.0, -3.0].into_iter().for_each(|height| sheet(scene, veil(0.5), height));
    assert_transmits(gauze, between, [0.5; 3]);
    let unshadowed = |scene: &mut Scene| {
        let casters: Vec<_> =
            scene.world.query_mut::<(Entity, &Handle<Mesh>)>().into_iter().map(|(e, _)| e).collect();
        casters.into_iter().for_each(|caster| add(scene, caster, NoShadow));
    };
    assert_transmits(gauze, unshadowed, WHITE);
}

#[test]
fn glows_and_liquids_cast_nothing_and_cost_no_pass() {
    let glow = Material { blend_mode: BlendMode::Additive, ..veil(1.0) };
    for material in [glow, Liquid::Water(Water::default()).into(), Liquid::Film(Film::default()).into()] {
        assert_transmits(night, |scene| sheet(scene, material.clone(), 2.0), WHITE);
        let mut scene = night();
        light_from(&mut scene, Vec3::Y, false);
        let caster = place(&mut scene, Mesh::quad(), material, toward_light(2.0));
        let passes = draw(&scene).report.graph.passes;
        add(&mut scene, caster, NoShadow);
        assert_eq!(draw(&scene).report.graph.passes, passes);
    }
}

#[test]
fn a_globe_tints_the_light_inside_it() {
    let mut scene = night();
    let pose = Transform::at(2.0, 2.0, 0.0);
    scene.world.spawn((pose, PointLight::new(WHITE, 20.0)));
    let (open, tint) = (draw(&scene).at(Vec3::ZERO), Vec3::new(0.2, 0.5, 1.0));
    place(&mut scene, Mesh::sphere(), Material::glass(tint), pose);
    assert_near(draw(&scene).at(Vec3::ZERO) / open, tint * UNREFLECTED, 0.015);
}
