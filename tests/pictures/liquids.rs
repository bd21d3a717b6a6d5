//! Water and the wet film: absorption, waves, iridescence and reflections.

use crate::{kit::*, transparency::upright};

const CALM: Water =
    Water { absorption: Vec3::new(1.0, 0.5, 0.25), wave_height: 0.0, wave_length: 1.5, speed: 1.0 };
const IMAGE_ALONE: Film = Film { sheen: 0.0, image: 1.0, bumps: 12.0 };

/// A liquid on a mirror's plane, seen at a slant, with a red square of this side standing behind it.
fn shore(material: Material, height: f32, side: f32) -> Scene {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.0, height, 4.0], [0.0; 3]);
    let liquid = floor(&mut scene, material, 20.0);
    add(&mut scene, liquid, Mirror::default());
    place(&mut scene, Mesh::quad(), Material::unlit(RED), upright([0.0, height, -4.0], side));
    scene
}

/// The position and red radiance of each pixel in the lower rows, which show the liquid alone.
fn image_of(picture: &Picture) -> Vec<(Vec2, f32)> {
    let pixels = (36..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
    pixels.map(|(x, y)| (Vec2::new(x as f32, y as f32), picture.pixel(x, y).x)).collect()
}

/// The standard deviation of the reflected image along x and y, in pixels.
fn spread(picture: &Picture) -> Vec2 {
    let image = image_of(picture);
    let sum: f32 = image.iter().map(|(_, light)| light).sum();
    let mean = image.iter().map(|&(at, light)| at * light).sum::<Vec2>() / sum;
    (image.iter().map(|&(at, light)| (at - mean).powf(2.0) * light).sum::<Vec2>() / sum).powf(0.5)
}

fn difference(a: &Picture, b: &Picture) -> f32 {
    radiances(a).zip(radiances(b)).map(|(a, b)| a.distance(b)).sum::<f32>()
        / radiances(a).map(Vec3::length).sum::<f32>()
}

#[test]
fn water_darkens_with_depth_toward_its_own_colour() {
    let reflected = (0.333f32 / 2.333).powi(2);
    for depth in [0.1, 1.0, 30.0] {
        let (mut scene, deep) = (stage(WHITE), Vec3::new(0.0, 0.1, 0.2));
        place(
            &mut scene,
            Mesh::quad(),
            Material::unlit(WHITE * 2.0),
            Transform::at(0.0, -depth, 0.0).scaled([20.0; 3]),
        );
        floor(&mut scene, Material { color: deep, ..Liquid::Water(CALM).into() }, 20.0);
        let clear = (-CALM.absorption * depth).exp();
        let expected = (clear * 2.0 + (1.0 - clear) * deep) * (1.0 - reflected) + reflected;
        assert_near(draw(&scene).at([0.0; 3]), expected, 6e-3);
    }
}

#[test]
fn calm_water_is_a_mirror_by_fresnel() {
    let picture = draw(&shore(Liquid::Water(CALM).into(), 1.0, 1.0));
    let fresnel = 0.02 + 0.98 * (1.0 - 1.0 / 17f32.sqrt()).powi(5);
    assert_near(picture.at([0.0; 3]), RED * fresnel, 0.01);
    assert_near(picture.at([0.5, 0.0, 0.0]), BLACK, 1e-3);
}

#[test]
fn waves_bend_the_image_and_move_with_time_at_their_speed() {
    let at = |time, speed| {
        let mut scene = shore(Liquid::Water(Water { wave_height: 0.05, speed, ..CALM }).into(), 2.0, 1.0);
        scene.set_time(time);
        draw(&scene)
    };
    let calm = draw(&shore(Liquid::Water(CALM).into(), 2.0, 1.0));
    assert!(spread(&at(0.0, 1.0)).y > 1.5 * spread(&calm).y);
    assert_ne!(image_of(&at(0.0, 1.0)), image_of(&at(0.25, 1.0)));
    assert_eq!(image_of(&at(0.5, 0.5)), image_of(&at(0.25, 1.0)));
}

#[test]
fn waves_bend_the_bed_and_stay_put_under_a_moving_camera() {
    let [here, moved, calm] = [(0.0, 0.1), (1.0, 0.1), (0.0, 0.0)].map(|(x, wave_height)| {
        let mut scene = stage(BLACK);
        scene.camera = eye([x, 5.0, 0.0], [x, 0.0, 0.0]).orthographic(9.0);
        let ramp = edited(Mesh::quad(), |vertex| vertex.color[0] = vertex.position.x + 0.5);
        place(&mut scene, ramp, Material::unlit(RED), Transform::at(0.0, -2.0, 0.0).scaled([4.0; 3]));
        floor(&mut scene, Liquid::Water(Water { wave_height, absorption: BLACK, ..CALM }).into(), 20.0);
        let picture = draw(&scene);
        (-10..10).map(|step| picture.at([0.1 * step as f32 + 0.05, 0.0, 0.05]).x).collect::<Vec<_>>()
    });
    let max_difference =
        |other: &[f32]| here.iter().zip(other).fold(0f32, |maximum, (a, b)| maximum.max((a - b).abs()));
    assert!(
        max_difference(&calm) > 0.015 && max_difference(&moved) < 3e-3,
        "{} and {}",
        max_difference(&calm),
        max_difference(&moved)
    );
}

#[test]
fn a_films_image_grows_toward_grazing_from_a_floor_and_follows_its_factor() {
    for (height, image) in [(0.5, 1.0), (8.0, 1.0), (2.0, 0.5)] {
        let picture = draw(&shore(Liquid::Film(Film { image, ..IMAGE_ALONE }).into(), height, 0.9));
        let grazing = (1.0 - height / height.hypot(4.0)).powi(3);
        assert_near(picture.at([0.0; 3]), RED * image * (0.25 + 0.75 * grazing), 0.015);
    }
}

#[test]
fn a_film_tints_the_ground_solidly_in_its_body_and_softly_at_its_rim() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::unlit(WHITE), 20.0);
    let fading = edited(Mesh::quad(), |vertex| vertex.color[3] = vertex.position.x + 0.5);
    let slick = Material { color: Vec3::new(0.2, 0.4, 0.6), ..Liquid::Film(IMAGE_ALONE).into() };
    place(&mut scene, fading, slick.clone(), Transform::IDENTITY.scaled([10.0; 3]));
    let (picture, body) = (draw(&scene), slick.color * 0.75);
    assert_near(picture.at([1.5, 0.0, 0.0]), body, 2e-3);
    assert_near(picture.at([4.5, 0.0, 0.0]), body, 2e-3);
    assert_near(picture.at([-2.0, 0.0, 0.0]), body.midpoint(WHITE), 0.02);
    assert_near(picture.at([-4.95, 0.0, 0.0]), WHITE, 2e-3);
}

#[test]
fn a_films_sheen_is_lit_and_coloured_and_crawls_and_grows_toward_grazing() {
    let sheen = |sky, camera, time| {
        let mut scene = Scene { camera, ..stage(sky) };
        floor(&mut scene, Material::unlit(BLACK), 200.0);
        floor(&mut scene, Liquid::Film(Film { sheen: 1.0, image: 0.0, bumps: 12.0 }).into(), 200.0);
        scene.set_time(time);
        draw(&scene)
    };
    let mean = |picture| radiances(&picture).sum::<Vec3>().element_sum() / (3 * SIZE[0] * SIZE[1]) as f32;
    let (above, slanted) = (eye([0.0, 5.0, 0.0], [0.0; 3]), eye([0.0, 5.0, 20.0], [0.0; 3]));
    let (above, slanted) = (above.orthographic(4.0), slanted.orthographic(4.0));
    // The film scatters 0.3 of its sheen, and half of that on average survives the interference.
    assert!((mean(sheen(WHITE, above, 0.0)) / 0.15 - 0.22).abs() < 0.02);
    let grazing = (1.0 - 5.0 / 5f32.hypot(20.0)).powi(3);
    assert!((mean(sheen(WHITE, slanted, 0.0)) / 0.15 - (0.22 + 0.75 * grazing)).abs() < 0.04);
    assert_eq!(mean(sheen(BLACK, above, 0.0)), 0.0);

    let first = sheen(WHITE, above, 0.0);
    for channel in 0..3 {
        assert!(radiances(&first).any(|radiance| radiance[channel] > 0.6 * radiance.element_sum()));
    }
    assert!(difference(&first, &sheen(WHITE, above, 1.0 / 60.0)) < 0.02);
    assert!(difference(&first, &sheen(WHITE, above, 10.0)) > 0.3);
}

#[test]
fn roughness_draws_a_films_image_out_toward_the_viewer_and_bumps_break_it_up() {
    let film = |roughness, bumps| {
        draw(&shore(Material { roughness, ..Liquid::Film(Film { bumps, ..IMAGE_ALONE }).into() }, 1.5, 0.5))
    };
    let growth = spread(&film(0.3, 12.0)) / spread(&film(0.0, 12.0));
    assert!(growth.y > 2.0 && growth.y > 1.5 * growth.x, "{growth}");
    assert_eq!(image_of(&film(0.0, 1.0)), image_of(&film(0.0, 2.0)));
    assert_ne!(image_of(&film(0.3, 1.0)), image_of(&film(0.3, 2.0)));
}

#[test]
fn a_film_shows_the_mirror_that_it_lies_on_and_off_that_plane_the_next_source() {
    let [on, off] = [0.002, 0.2].map(|lift| {
        let mut scene = stage(BLUE);
        let road = floor(&mut scene, Material::metal(BLACK, 0.0), 20.0);
        add(&mut scene, road, Mirror::default());
        place(
            &mut scene,
            Mesh::quad(),
            Liquid::Film(IMAGE_ALONE).into(),
            Transform::at(0.0, lift, 0.0).scaled([4.0; 3]),
        );
        place(&mut scene, Mesh::cube(), Material::unlit(RED), Transform::at(0.0, 8.0, 0.0));
        draw(&scene).at([0.0; 3])
    });
    assert_near(on, RED * 0.25, 3e-3);
    assert_near(off, BLUE * 0.25, 3e-3);
}

#[test]
fn seen_from_below_water_absorbs_nothing() {
    let mut scene = Scene { camera: eye([0.0, -5.0, 0.0], [0.0; 3]), ..stage(WHITE) };
    floor(&mut scene, Material { double_sided: true, ..Liquid::Water(CALM).into() }, 20.0);
    assert_near(draw(&scene).at([0.0; 3]), WHITE, 5e-3);
}

#[test]
fn a_film_on_a_curved_road_is_as_smooth_kilometres_from_the_origin() {
    let mut scene =
        Scene { camera: eye([3000.0, 5.0, 0.0], [3000.0, 0.0, 0.0]).orthographic(1.0), ..stage(WHITE) };
    let cambered = edited(Mesh::quad(), |vertex| vertex.normal.x = 0.1 + 0.1 * vertex.position.x);
    place(
        &mut scene,
        cambered,
        Liquid::Film(Film::default()).into(),
        Transform::at(3000.0, 0.0, 0.0).scaled([2.0; 3]),
    );
    let picture = draw(&scene);
    let steps = (1..SIZE[0]).map(|x| picture.pixel(x, 45).distance(picture.pixel(x - 1, 45)));
    assert!(steps.sum::<f32>() / (SIZE[0] as f32) < 0.01);
}
