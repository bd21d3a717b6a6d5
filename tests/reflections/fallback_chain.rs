//! The reflection fallback chain: each pixel has one BRDF weight, filled by planar mirrors, then SSR, then
//! the sky.

use specula::prelude::*;

use crate::{
    common::*,
    support::assert_near,
    tracer::{Environment, Error, Object, TestScene, entity},
};

const SKY: Vec3 = Vec3::splat(0.5);

/// The radiance of a perfect reflector at [`IMAGE`].
fn image(source: Source) -> Vec3 {
    if source == Source::Sky { SKY } else { RED }
}

#[test]
fn each_source_replaces_the_next_in_the_chain() {
    for source in Source::ALL {
        let picture = draw(&source.scene(&red_cube_on(Material::chrome())), SMALL);
        assert_near(picture.at(IMAGE), image(source), 0.005);
        assert_near(picture.at(OPEN), SKY, 0.005);
    }
}

#[test]
fn a_mirror_leaves_nothing_to_a_reflective_box() {
    let mut scene = Source::Mirror.scene(&red_cube_on(Material::chrome()));
    scene.world.spawn((patch(0.0, 0.0, 6.0), Reflective { tint: GREEN, ..Default::default() }));
    assert_near(draw(&scene, SMALL).at(IMAGE), RED, 0.005);
}

#[test]
fn ssr_hides_a_blinding_sky_and_keeps_the_surfaces_own_light() {
    let floor = Material { emissive: 0.25 * GREEN, ..Material::metal([1.0, 1.0, 0.5], 0.0) };
    let picture = |sky| draw(&red_cube_on(floor.clone()).under(Environment::even(sky)).scene(), SMALL);
    assert_near(picture(0.5).at(IMAGE), [1.0, 0.25, 0.0], 0.005);
    // Each of these radiances rounds differently in a half float.
    for sky in [7_777.0, 12_345.0, 20_000.0, 31_416.0] {
        assert!(picture(sky).at(IMAGE).z < 0.01, "under a sky of {sky}");
    }
}

/// Light counted twice, a black hole, or a step between sources would each show in a world that is even.
#[test]
fn white_objects_vanish_in_even_light_on_every_source_and_at_every_roughness() {
    for roughness in [0.0, 0.1, 0.3, 0.5, 0.75, 1.0] {
        for metallic in [0.0, 0.5, 1.0] {
            let white = Material { metallic, ..Material::metal(Vec3::ONE, roughness) };
            let mut objects = props(|_| white.clone()).to_vec();
            objects.push(Object::floor(30.0, white.clone()));
            objects.push(Object::block([0.0, 0.01, 1.0], [2.0, 0.02, 2.0], white.clone()).mirror());
            objects.push(Object::wall([-1.0, 1.0, -2.0], [3.0, 2.0], white).mirror());
            let setup = TestScene::new([0.3, 1.3, 4.0], Vec3::ZERO, objects).under(Environment::even(0.5));
            let image = draw(&setup.scene(), [96, 54]).image;
            let worst = image.pixels().map(|pixel| (pixel[1] / 0.5 - 1.0).abs()).fold(0.0, f32::max);
            assert!(worst < 0.015, "off by {worst} at roughness {roughness}, metallic {metallic}");
        }
    }
}

#[test]
fn a_floor_that_is_half_mirror_and_half_ssr_looks_the_same_on_both_sides() {
    for roughness in [0.0, 0.2, 0.4] {
        let mut setup = red_cube_on(Material::metal([0.8; 3], roughness));
        setup.objects[0].pose.position.x = 6.0;
        setup.objects.push(setup.objects[0].clone().mirror());
        setup.objects[2].pose.position.x = -6.0;
        let picture = draw(&setup.scene(), LARGE);
        let floor = (150..220).flat_map(|y| (200..240).map(move |x| (x, y)));
        let error = Error::between(floor.map(|(x, y)| (picture.pixel(479 - x, y), picture.pixel(x, y))));
        println!("trace against mirror at roughness {roughness}: {error}");
        assert!(error.mean < 0.03, "{error}");
    }
}

#[test]
fn ssr_hands_over_to_the_sky_with_no_step() {
    // The wall runs off the top of the frame, where SSR cannot hit it.
    let mut setup = red_cube_on(Material::chrome());
    setup.objects[1] = Object::wall([0.0, 5.0, 0.0], [2.0, 10.0], Material::unlit(RED));
    setup.camera = Camera::looking_at([0.0, 1.2, 5.0], [0.0, -1.0, 0.0]).unwrap();
    let picture = draw(&setup.scene(), LARGE);
    let green: Vec<_> = (90..270).map(|y| picture.pixel(240, y).y).collect();
    assert!(green[0] < 0.005 && green[179] > 0.495, "{green:?}");
    assert!(largest_step(&green) < 0.06, "{green:?}");
}

#[test]
fn reflectivity_scales_every_source() {
    for (source, reflectivity) in
        Source::ALL.into_iter().flat_map(|source| [0.0, 0.25, 2.0].map(|reflectivity| (source, reflectivity)))
    {
        let mut scene = source.scene(&red_cube_on(Material::chrome()));
        scene
            .world
            .insert_one(entity(&scene, 0), Reflectance { reflectivity, ..Default::default() })
            .unwrap();
        let picture = draw(&scene, SMALL);
        assert_near(picture.at(IMAGE), image(source) * reflectivity, 0.01);
        assert_near(picture.at(OPEN), SKY * reflectivity, 0.01);
    }
}

#[test]
fn diffuse_gets_the_energy_that_the_reflection_leaves() {
    let green = |reflectivity| {
        let mut scene = red_cube_on(Material { roughness: 0.0, ..Material::default() }).scene();
        scene
            .world
            .insert_one(entity(&scene, 0), Reflectance { reflectivity, ..Default::default() })
            .unwrap();
        let picture = draw(&scene, SMALL);
        assert_near(picture.at(OPEN), SKY, 0.005);
        picture.at(IMAGE).y
    };
    // The red cube puts no green into the reflection, so what remains is the diffuse part.
    let fresnel = 0.04 + 0.96 * (1.0 - (Vec3::new(0.0, 1.2, 5.0) - IMAGE).normalize().y).powi(5);
    for reflectivity in [0.0, 1.0, 3.0] {
        let (found, expected) = (green(reflectivity), 0.5 * (1.0 - reflectivity * fresnel));
        assert!((found - expected).abs() < 0.01, "{found} at {reflectivity}, and not {expected}");
    }
}

#[test]
fn environment_gain_scales_the_sky_in_reflections_and_nothing_else() {
    let picture = |floor, environment_gain| {
        let mut scene = red_cube_on(floor).scene();
        scene
            .world
            .insert_one(entity(&scene, 0), Reflectance { environment_gain, ..Default::default() })
            .unwrap();
        draw(&scene, SMALL)
    };
    let chrome = picture(Material::chrome(), 3.0);
    assert_near(chrome.at(OPEN), 3.0 * SKY, 0.01);
    assert_near(chrome.at(IMAGE), RED, 0.005);
    // Red paint has no blue but in its reflection.
    let [off, on] = [0.0, 1.0].map(|gain| picture(Material::color(RED), gain).at(OPEN));
    assert!(on.z > 0.01);
    assert_near(off, on - on.z, 0.002);
}

#[test]
fn environment_reflections_off_takes_the_sky_out_of_reflections_and_leaves_the_rest() {
    let picture = |floor| {
        let mut scene = red_cube_on(floor).scene();
        scene.settings.environment_reflections = false;
        draw(&scene, SMALL)
    };
    let chrome = picture(Material::chrome());
    assert_near(chrome.at(OPEN), Vec3::ZERO, 0.0);
    assert_near(chrome.at(IMAGE), RED, 0.005);
    assert_near(chrome.pixel(0, 0), SKY, 0.001);
    assert_near(picture(Material::color(RED)).at(OPEN), 0.47 * RED, 0.02);
}

#[test]
fn a_decal_scales_the_reflection_on_every_source() {
    let color = Vec3::new(0.5, 0.25, 0.8);
    for source in Source::ALL {
        let mut scene = source.scene(&red_cube_on(Material::chrome()));
        scene.world.spawn((patch(0.0, 1.5, 4.0), Decal::color(color)));
        let picture = draw(&scene, SMALL);
        assert_near(picture.at(IMAGE), image(source) * color, 0.005);
        assert_near(picture.at(OPEN), SKY * color, 0.005);
    }
    let mut scene = red_cube_on(Material::unlit(Vec3::ZERO)).scene();
    scene.world.spawn((patch(0.0, 1.5, 4.0), Decal::color(color)));
    scene.world.spawn((patch(0.0, 0.0, 6.0), Reflective::default()));
    assert_near(draw(&scene, SMALL).at(IMAGE), 0.5 * RED * color, 0.005);
}

#[test]
fn a_decal_shows_in_mirrors_and_in_ssr() {
    for source in [Source::Mirror, Source::Ssr] {
        let mut scene = source.scene(&red_cube_on(Material::chrome()));
        let pose = Transform::at(0.0, 0.5, 0.5).scaled([0.25, 0.25, 0.1]);
        scene.world.spawn((pose, Decal::color([0.25; 3])));
        let picture = draw(&scene, SMALL);
        assert_near(picture.at(IMAGE), 0.25 * RED, 0.005);
        assert_near(picture.at(IMAGE + 0.38 * Vec3::X), RED, 0.005);
    }
}

#[test]
fn a_metal_ball_under_a_white_sky_is_not_black_in_the_floor() {
    let gold = Vec3::new(1.0, 0.7, 0.3);
    let mut setup = red_cube_on(Material::chrome()).under(Environment::even(1.0));
    setup.objects[1] = Object::ball([0.0, 0.7, 0.0], 1.4, Material::metal(gold, 0.2));
    for source in [Source::Mirror, Source::Ssr] {
        // This part of the ball faces the sky.
        assert_near(draw(&source.scene(&setup), SMALL).at([0.0, -0.9, 0.67]), gold, 0.03);
    }
}

#[test]
fn reflectivity_scales_a_highlight() {
    let mut setup =
        TestScene::new([0.0, 2.0, 2.0], Vec3::ZERO, [Object::floor(12.0, Material::metal(Vec3::ONE, 0.5))]);
    setup.sun = Some(Sun { direction: Vec3::new(0.0, -1.0, 1.0), ..Sun::default() });
    let mut scene = setup.scene();
    let [whole, quarter] = [1.0, 0.25].map(|reflectivity| {
        scene
            .world
            .insert_one(entity(&scene, 0), Reflectance { reflectivity, ..Default::default() })
            .unwrap();
        draw(&scene, SMALL).at(Vec3::ZERO)
    });
    assert!(whole.x > 1.0);
    assert_near(quarter, whole / 4.0, 0.01);
}
