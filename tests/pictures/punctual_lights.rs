//! Punctual (point and spot) lights and their clustered culling, compared with glTF's formulas.

use std::f32::consts::PI;

use specula::ecs::{Fault, Verdict};

use crate::{kit::*, support::draw_with};

/// A white Lambertian floor in the dark: its radiance is its illuminance over pi.
pub fn night() -> Scene {
    let mut scene = stage(BLACK);
    let ground = floor(&mut scene, Material::default(), 400.0);
    add(&mut scene, ground, DIFFUSE_ONLY);
    scene
}

pub fn aimed(position: impl Into<Vec3>, direction: impl Into<Vec3>) -> Transform {
    Transform::facing(position.into(), direction.into(), Vec3::new(0.3, 0.1, 1.0)).unwrap()
}

fn unshadowed(color: Vec3, intensity: f32, range: f32) -> PointLight {
    PointLight { range: Some(range), shadows: false, ..PointLight::new(color, intensity) }
}

/// The analytic radiance of [`night`]'s floor at a point, from every light of a world with no hierarchy.
pub fn expected(scene: &Scene, point: Vec3) -> Vec3 {
    let of_point = |light: PointLight, pose: &Transform| {
        let offset = pose.position - point;
        let window = (1.0 - (offset.length() / light.effective_range()).powi(4)).max(0.0);
        light.color * light.intensity * window / offset.length_squared() * offset.normalize().y.max(0.0) / PI
    };
    let of_spot = |(light, pose): (&SpotLight, &Transform)| {
        let cosine = (point - pose.position).normalize().dot(pose.rotation * Vec3::NEG_Z);
        let cone = (cosine - light.outer_angle.cos()) / (light.inner_angle.cos() - light.outer_angle.cos());
        of_point(light.point(), pose) * cone.clamp(0.0, 1.0).powi(2)
    };
    let mut points = scene.world.query::<(&PointLight, &Transform)>();
    points.iter().map(|(light, pose)| of_point(*light, pose)).sum::<Vec3>()
        + scene.world.query::<(&SpotLight, &Transform)>().iter().map(of_spot).sum::<Vec3>()
}

/// Compares every `stride`th pixel of the floor with [`expected`]. Returns how many are lit.
#[track_caller]
fn assert_lit(scene: &Scene, stride: usize) -> usize {
    let picture = draw(scene);
    assert_eq!(picture.report.problems, []);
    let pixels = radiances(&picture).zip(ground(scene.camera)).step_by(stride);
    let mut lit = 0;
    for (found, point) in pixels.filter_map(|(found, point)| Some((found, point?))) {
        let expected = expected(scene, point);
        let tolerance = 2e-3 + 0.02 * expected.max_element();
        assert!(found.abs_diff_eq(expected, tolerance), "found {found} at {point}, expected {expected}");
        lit += usize::from(expected.max_element() > 0.01);
    }
    lit
}

/// Small lights of both kinds all over the floor, from a sequence that covers it evenly.
fn scattered_lights(numbers: impl Iterator<Item = u16>) -> Scene {
    let mut scene = night();
    for number in numbers {
        let [x, z, a, b] = [0.754_877_7, 0.569_840_3, 0.414_213_6, 0.732_050_8]
            .map(|step| (f32::from(number) * step).fract());
        let pose = aimed([30.0 * x - 15.0, 0.3 + 0.4 * a, 30.0 * z - 22.0], [a - 0.5, -0.4, b - 0.5]);
        let light = unshadowed(Vec3::new(a, b, x), 0.3, 0.8 + b);
        match number % 3 {
            0 => scene.world.spawn((pose, light)),
            _ => scene.world.spawn((pose, light.spot(0.1, 0.5 + a))),
        };
    }
    scene.camera = eye([0.0, 3.0, 5.0], [0.5, 0.0, 0.0]);
    scene
}

#[test]
fn a_candela_gives_a_lux_at_a_metre_and_ends_where_it_is_faint() {
    let mut scene = night();
    let light = PointLight { shadows: false, ..PointLight::new([1.0, 0.5, 0.25], 4.0 * PI) };
    scene.world.spawn((Transform::at(0.05, 2.0, 0.05), light));
    assert_near(draw(&scene).at([0.05, 0.0, 0.05]), [1.0, 0.5, 0.25], 2e-3);
    assert!((PointLight::new(RED, 4.0).effective_range() - 20.0).abs() < 1e-4);
}

#[test]
fn range_and_cone_are_gltf_s_for_either_camera_and_far_from_the_origin() {
    for center in [Vec3::ZERO, Vec3::new(5000.0, 0.0, -3000.0)] {
        let mut scene = night();
        scene.world.query_mut::<&mut Transform>().into_iter().for_each(|floor| floor.position = center);
        scene.world.spawn((aimed(center + Vec3::new(-2.0, 1.0, 0.0), Vec3::X), unshadowed(RED, 3.0, 3.0)));
        let spot = unshadowed(GREEN, 20.0, 6.0).spot(0.3, 0.6);
        scene.world.spawn((aimed(center + Vec3::new(0.0, 2.0, 1.0), [1.0, -1.0, -0.5]), spot));
        let camera = eye(center + Vec3::new(1.0, 4.0, 5.0), center);
        for camera in [camera, camera.orthographic(7.0)] {
            scene.camera = camera;
            assert!(assert_lit(&scene, 1) > 2000);
        }
    }
}

#[test]
fn each_of_thousands_of_lights_lights_all_that_it_reaches() {
    let mut scene = scattered_lights(0..2500);
    // Add a light whose range holds the camera, and a light behind the camera.
    scene.world.spawn((Transform::at(0.0, 2.5, 4.0), unshadowed(RED, 2.0, 30.0)));
    scene
        .world
        .spawn((aimed([0.0, 2.0, 9.0], [0.0, -0.2, -1.0]), unshadowed(BLUE, 90.0, 15.0).spot(0.1, 0.3)));
    assert!(assert_lit(&scene, 23) > 400);
    scene.camera = scene.camera.orthographic(4.0);
    assert!(assert_lit(&scene, 23) > 400);
}

#[test]
fn over_a_thousand_lights_on_one_spot_add_up() {
    let mut scene = night();
    scene
        .world
        .spawn_batch((0..1500).map(|_| (Transform::at(0.05, 0.5, 0.05), unshadowed(WHITE, 1e-3, 0.8))));
    let point = Vec3::new(0.05, 0.0, 0.05);
    assert_near(draw(&scene).at(point), expected(&scene, point), 5e-3);
}

#[test]
fn the_order_of_spawning_does_not_show() {
    let scenes = [scattered_lights(0..900), scattered_lights((0..900).rev())];
    let [a, b] = scenes.each_ref().map(|scene| {
        let mut renderer = shared();
        let picture = draw_with(&mut renderer, scene, SIZE);
        let order: Vec<_> =
            renderer.frames()[0].lights.records().iter().map(|light| light.position).collect();
        (picture.image, order)
    });
    assert!(a.1.len() > 300 && a == b);
}

#[test]
fn a_light_follows_its_parent_but_not_its_scale_and_hides_with_it() {
    let mut scene = night();
    let spot = unshadowed(WHITE, 50.0, 12.0).spot(0.2, 0.5);
    let pose = aimed([-12.0, 3.0, 0.0], [2.0, -1.0, 0.0]);
    let light = scene.world.spawn((pose, spot));
    let alone = draw(&scene).at([-6.0, 0.0, 0.0]);
    assert!(alone.x > 0.1);

    // The light is off screen, and only its unscaled range reaches into the view.
    let parent = scene.world.spawn((pose.scaled([0.01; 3]),));
    scene.world.insert(light, (Transform::IDENTITY, Parent(parent))).unwrap();
    assert_near(draw(&scene).at([-6.0, 0.0, 0.0]), alone, 1e-3);

    add(&mut scene, parent, Hidden);
    let mut renderer = shared();
    assert_near(draw_with(&mut renderer, &scene, SIZE).at([-6.0, 0.0, 0.0]), BLACK, 0.0);
    assert_eq!(renderer.explain(&scene.world, &scene.assets, light), [("camera".into(), Verdict::Hidden)]);
}

#[test]
fn lights_that_are_off_or_out_of_sight_have_no_pass() {
    let mut scene = night();
    let passes = |scene: &Scene| draw(scene).report.graph.passes;
    let without = passes(&scene);
    scene.world.spawn((Transform::at(0.0, 1.0, 0.0), PointLight::new(WHITE, 0.0)));
    scene.world.spawn((Transform::at(50.0, 1.0, 0.0), PointLight::new(WHITE, 1.0)));
    assert_eq!(passes(&scene), without);
    scene.world.spawn((Transform::at(0.0, 1.0, 0.0), unshadowed(WHITE, 1.0, 3.0)));
    assert_eq!(passes(&scene), without + 1);
}

#[test]
fn a_bad_light_is_reported_and_the_rest_shine() {
    let mut scene = night();
    let (pose, good) = (Transform::at(0.0, 1.0, 0.0), unshadowed(WHITE, 3.0, 5.0));
    scene.world.spawn((pose, good));
    let before = draw(&scene).image;
    let faults = [
        (scene.world.spawn((pose, PointLight { intensity: f32::NAN, ..good })), Fault::BadPunctualLight),
        (scene.world.spawn((pose, PointLight { color: -RED, ..good })), Fault::BadPunctualLight),
        (scene.world.spawn((pose, PointLight { range: Some(0.0), ..good })), Fault::BadPunctualLight),
        (scene.world.spawn((pose, good.spot(0.5, 0.4))), Fault::BadCone),
        (scene.world.spawn((pose, good.spot(0.0, 2.0))), Fault::BadCone),
        (scene.world.spawn((good,)), Fault::NoTransform),
    ];
    let picture = draw(&scene);
    let found: Vec<_> =
        picture.report.problems.iter().map(|problem| (problem.entity, problem.fault)).collect();
    assert!(found == faults && picture.image == before, "{found:?}");
}

#[test]
fn a_light_behind_the_camera_lights_a_mirror_s_view_unless_kept_out() {
    let mut scene = night();
    wall_mirror(&mut scene);
    scene.camera = eye([0.0, 2.0, 0.0], [0.0, 1.0, -3.0]).orthographic(6.0);
    let light = PointLight { highlight: 0.0, ..unshadowed(GREEN, 8.0, 3.0) };
    let light = scene.world.spawn((Transform::at(0.0, 2.0, 3.5), light));
    let point = Vec3::new(0.0, 0.0, 3.5);
    assert_near(draw(&scene).at(behind_glass(point)), expected(&scene, point), 0.02);
    add(&mut scene, light, NotInMirrors);
    assert_near(draw(&scene).at(behind_glass(point)), BLACK, 1e-3);
}

/// A light's highlight in a chrome floor, seen orthographically at this angle from the normal. Returns the middle
/// pixel's radiance, and the total intensity toward the eye in candela.
fn highlight(degrees: f32, roughness: f32, light: PointLight) -> (f32, f32) {
    let mut scene = stage(BLACK);
    let ground = floor(&mut scene, Material { roughness, ..Material::chrome() }, 400.0);
    add(&mut scene, ground, Mirror::default());
    let (sin, cos) = degrees.to_radians().sin_cos();
    scene.camera = eye(Vec3::new(0.0, cos, sin) * 20.0, [0.0; 3]).orthographic(1.8);
    scene.world.spawn((Transform::at(0.0, 4.0 * cos, -4.0 * sin), light));
    let picture = draw(&scene);
    (picture.at(Vec3::ZERO).x, radiances(&picture).map(|pixel| pixel.x).sum::<f32>() * 0.02 * 0.02)
}

#[test]
fn a_mirror_shows_a_light_once_with_its_size_and_radiance() {
    for degrees in [10.0, 45.0, 75.0] {
        for radius in [0.0, 0.2, 0.4] {
            let light = PointLight { radius, ..unshadowed(WHITE, 1.0, 100.0) };
            let (middle, total) = highlight(degrees, 0.0, light);
            let tolerance = if radius > 0.0 { 0.05 } else { 0.25 };
            assert!((total - 1.0).abs() < tolerance, "{total} cd at {degrees} degrees and {radius} m");
            let ratio = middle * PI * radius * radius;
            assert!(
                radius == 0.0 || (ratio - 1.0).abs() < 0.05,
                "{ratio} at {degrees} degrees and {radius} m"
            );
        }
    }
    assert_eq!(
        highlight(45.0, 0.0, PointLight { highlight: 0.0, ..unshadowed(WHITE, 1.0, 100.0) }),
        (0.0, 0.0)
    );
}

#[test]
fn a_radius_widens_a_rough_highlight_and_keeps_its_energy() {
    let [point, ball] = [0.0, 0.3]
        .map(|radius| highlight(60.0, 0.12, PointLight { radius, ..unshadowed(WHITE, 1.0, 100.0) }));
    assert!(ball.0 < 0.3 * point.0 && (ball.1 / point.1 - 1.0).abs() < 0.04, "{point:?}, {ball:?}");
}

#[test]
fn a_ball_s_highlight_is_near_that_of_points_all_over_its_disc() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material { roughness: 0.16, ..Material::chrome() }, 400.0);
    scene.settings.screen_space.max_roughness = 0.0;
    scene.camera = eye([0.0, 4.0, 12.0], [0.0; 3]).orthographic(2.0);
    let pose = aimed([0.0, 2.0, -6.0], [0.0, -1.0, 3.0]);
    let light = scene.world.spawn((pose, PointLight { radius: 0.3, ..unshadowed(WHITE, 1.0, 100.0) }));
    let ball = draw(&scene);
    scene.world.despawn(light).unwrap();
    scene.world.spawn_batch((0..100u8).map(f32::from).map(|number| {
        let on_disc = Vec2::from_angle(2.4 * number) * 0.03 * (number + 0.5).sqrt();
        let position = pose.position + pose.rotation * on_disc.extend(0.0);
        (Transform { position, ..pose }, unshadowed(WHITE, 0.01, 100.0))
    }));
    let points = draw(&scene);
    let pairs = radiances(&ball).zip(radiances(&points)).map(|(a, b)| Vec2::new((a.x - b.x).abs(), b.x));
    let [error, total] = pairs.sum::<Vec2>().into();
    assert!(error < 0.2 * total, "{error} of {total}");
}

#[test]
fn a_light_lights_a_transparent_sheet_far_from_any_opaque_surface() {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.0, 3.0, 5.0], [0.0; 3]);
    let sheet = floor(&mut scene, Material { alpha: 0.5, blended: true, ..Material::default() }, 10.0);
    add(&mut scene, sheet, DIFFUSE_ONLY);
    scene.world.spawn((Transform::at(0.0, 2.0, 0.0), unshadowed(GREEN, 8.0, 5.0)));
    assert_near(draw(&scene).at(Vec3::ZERO), expected(&scene, Vec3::ZERO) * 0.5, 5e-3);
}

#[test]
fn a_probe_captures_punctual_light_and_its_shadows() {
    let mut scene = night();
    scene.settings.probes.filter.resolution = 32;
    scene.settings.probes.bounces = 1;
    scene.settings.screen_space.max_roughness = 0.0;
    // The camera sees only a chrome sheet, which faces down and shows the floor.
    let turned = Transform::at(0.0, 6.0, 0.0).scaled([9.0, -1.0, 9.0]);
    place(&mut scene, Mesh::quad(), Material::chrome(), turned);
    scene.camera = eye([0.0, 5.0, 0.0], [0.0, 6.0, 0.0]).orthographic(1.0);
    scene.world.spawn((Transform::at(0.0, 1.0, 0.0), Probe::default()));
    let light = PointLight { range: Some(20.0), ..PointLight::new(RED, 30.0) };
    scene.world.spawn((aimed([0.0, 4.0, 0.0], Vec3::NEG_Y), light.spot(0.6, 0.7)));
    let shown = |scene: &Scene| crate::support::draw(scene, [16, 16]).pixel(8, 8);
    assert_near(shown(&scene), expected(&scene, Vec3::ZERO), 0.02);
    place(&mut scene, Mesh::cube(), Material::default(), Transform::at(0.0, 3.0, 0.0));
    assert_near(shown(&scene), BLACK, 0.02);
}
