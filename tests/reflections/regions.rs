//! SSR within `Reflective` boxes.

use specula::{import::Scene, prelude::*};

use crate::{
    common::*,
    support::assert_near,
    tracer::{Environment, Object, Quality},
};

const FLOOR_COLOR: Vec3 = Vec3::new(0.0, 0.4, 0.8);

/// A coloured floor that only the boxes make reflective.
fn with_boxes(boxes: &[(Transform, Reflective)]) -> Scene {
    let mut scene = red_cube_on(Material::unlit(FLOOR_COLOR)).scene();
    scene.world.extend(boxes.iter().copied());
    scene
}

fn image_in(reflective: Reflective) -> Vec3 {
    draw(&with_boxes(&[(patch(0.0, 0.0, 6.0), reflective)]), SMALL).at(IMAGE)
}

fn of_strength(strength: f32) -> Reflective {
    Reflective { strength, ..Default::default() }
}

#[test]
fn a_box_takes_its_strength_and_the_surface_keeps_the_rest() {
    assert_near(image_in(Reflective::default()), FLOOR_COLOR.lerp(RED, 0.5), 0.005);
    for (strength, weight) in [(-1.0, 0.0), (0.2, 0.2), (7.0, 1.0)] {
        assert_near(image_in(of_strength(strength)), FLOOR_COLOR.lerp(RED, weight), 0.005);
    }
}

#[test]
fn where_a_ray_finds_nothing_the_surface_is_unchanged() {
    assert_near(
        draw(&with_boxes(&[(patch(0.0, 0.0, 6.0), of_strength(1.0))]), SMALL).at(OPEN),
        FLOOR_COLOR,
        0.001,
    );
}

#[test]
fn tint_multiplies_the_reflection_alone() {
    let tinted = Reflective { tint: Vec3::splat(0.25), ..Default::default() };
    assert_near(image_in(tinted), FLOOR_COLOR.lerp(0.25 * RED, 0.5), 0.005);
}

#[test]
fn a_box_replaces_the_material_s_brdf_weight() {
    let mut scene = red_cube_on(Material { emissive: GREEN, ..Material::chrome() }).scene();
    scene.world.spawn((patch(0.0, 0.0, 6.0), of_strength(0.25)));
    assert_near(draw(&scene, SMALL).at(IMAGE), GREEN.lerp(RED, 0.25), 0.005);
}

#[test]
fn with_fresnel_a_box_reflects_as_a_material_of_its_roughness() {
    for roughness in [0.0, 0.3] {
        let mut setup = red_cube_on(Material::unlit(Vec3::ZERO)).under(Environment::even(0.0));
        setup.objects[1].pose.scale.x = 4.0;
        let mut scene = setup.scene();
        scene
            .world
            .spawn((patch(0.0, 0.0, 6.0), Reflective { fresnel: true, roughness, ..of_strength(0.1) }));
        setup.objects[0].material = Material::metal([0.1; 3], roughness);
        let reference = setup.trace(SMALL, Quality::default());
        let mask = reference.mask(|hit| hit.object == 0 && hit.point.x.abs() < 1.0 && hit.point.z < 2.0);
        reference.assert_within(
            &format!("box with fresnel, {roughness}"),
            &draw(&scene, LARGE).image,
            &mask,
            [0.03, 0.05],
        );
    }
}

#[test]
fn a_box_leaves_alone_surfaces_that_lie_outside_it_or_face_away() {
    let beside = draw(&with_boxes(&[(patch(1.0, 1.5, 1.0), of_strength(1.0))]), SMALL);
    assert_near(beside.at(IMAGE + 0.2 * Vec3::X), RED, 0.005);
    assert_near(beside.at(IMAGE - 0.2 * Vec3::X), FLOOR_COLOR, 0.001);

    // The floor faces this box by a cosine of 0.6.
    let slanted = Transform::projecting(Vec3::Z * 1.8, Vec3::splat(0.8), Vec3::new(0.8, -0.6, 0.0), Vec3::Z);
    for (facing_cos, weight) in [(0.1, 1.0), (0.475, 0.5), (0.61, 0.0)] {
        let scene = with_boxes(&[(slanted.unwrap(), Reflective { facing_cos, ..of_strength(1.0) })]);
        assert_near(draw(&scene, SMALL).at(IMAGE), FLOOR_COLOR.lerp(RED, weight), 0.01);
    }
}

#[test]
fn a_box_works_with_the_camera_inside_it_and_with_ssr_by_material_off() {
    let mut scene = with_boxes(&[(patch(0.0, 0.0, 6.0).scaled([9.0; 3]), of_strength(1.0))]);
    scene.settings.screen_space.max_roughness = 0.0;
    assert_near(draw(&scene, SMALL).at(IMAGE), RED, 0.005);
}

#[test]
fn a_box_has_its_own_reach_and_steps() {
    assert_near(image_in(Reflective { reach: 1.0, ..of_strength(1.0) }), FLOOR_COLOR, 0.001);
    assert_near(image_in(Reflective { steps: 1, ..of_strength(1.0) }), FLOOR_COLOR, 0.001);
}

#[test]
fn a_box_has_its_own_thickness() {
    // The ray passes a metre behind this card.
    let mut setup = red_cube_on(Material::unlit(FLOOR_COLOR));
    setup.objects[1] = Object::wall([0.0, 0.9, 1.5], [1.0, 0.4], Material::unlit(RED));
    for (thickness, expected) in [(0.25, FLOOR_COLOR), (3.0, RED)] {
        let mut scene = setup.scene();
        scene.world.spawn((patch(0.0, 0.0, 6.0), Reflective { thickness, ..of_strength(1.0) }));
        assert_near(draw(&scene, SMALL).at(IMAGE), expected, 0.005);
    }
}

#[test]
fn of_boxes_that_overlap_the_smallest_counts_whatever_the_spawn_order() {
    let mut boxes =
        [(6.0, 0.2), (1.0, 0.9), (3.0, 0.5)].map(|(side, s)| (patch(0.0, 1.5, side), of_strength(s)));
    for _ in 0..3 {
        boxes.rotate_left(1);
        assert_near(draw(&with_boxes(&boxes), SMALL).at(IMAGE), FLOOR_COLOR.lerp(RED, 0.9), 0.005);
    }
}

#[test]
fn of_equal_boxes_the_same_one_counts_whatever_the_spawn_order() {
    let [weak, strong] = [0.2, 0.9].map(|strength| (patch(0.0, 0.0, 6.0), of_strength(strength)));
    let [one, other] =
        [[weak, strong], [strong, weak]].map(|boxes| draw(&with_boxes(&boxes), SMALL).at(IMAGE));
    assert_eq!(one, other);
    assert!([0.2, 0.9].iter().any(|weight| (one.x - weight).abs() < 0.005), "{one}");
}

#[test]
fn each_of_three_hundred_boxes_reflects_by_its_own_strength() {
    let mut setup = red_cube_on(Material::unlit(Vec3::ZERO));
    setup.objects[1] = Object::wall([0.0, 1.0, 0.0], [8.0, 2.0], Material::unlit(RED));
    let mut scene = setup.scene();
    let strength = |number: u16| f32::from(number + 1) / 300.0;
    let place =
        |number: u16| Vec3::new(f32::from(number % 30) * 0.1 - 1.45, 0.0, f32::from(number / 30) * 0.1 + 1.0);
    for number in 0..300 {
        scene.world.spawn((patch(place(number).x, place(number).z, 0.05), of_strength(strength(number))));
    }
    let picture = draw(&scene, LARGE);
    for number in 0..300 {
        assert_near(picture.at(place(number)), RED * strength(number), 0.0015);
    }
}
