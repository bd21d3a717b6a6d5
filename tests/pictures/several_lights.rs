//! Several suns, suns beside punctual lights, and the reach of a light with no range.

use std::f32::consts::PI;

use crate::{
    kit::*,
    punctual_lights::{expected, night},
};

#[test]
fn each_sun_and_each_point_light_casts_its_own_shadow() {
    let mut scene = night();
    scene.settings.shadow_texels = 1024;
    scene.camera = eye([0.0, 9.0, 4.0], [0.0; 3]);
    place(&mut scene, Mesh::cube(), Material::default(), Transform::at(0.0, 2.0, 0.0));
    for (x, color, lux) in [(1.0, RED, 2.0), (-1.0, GREEN, 1.0)] {
        let direction = Vec3::new(x, -1.0, 0.0);
        scene.world.spawn((Sun {
            direction,
            color,
            illuminance: lux * PI * direction.length(),
            ..Sun::default()
        },));
    }
    scene.world.spawn((Transform::at(0.0, 4.0, -2.0), PointLight::new(BLUE, 60.0)));
    let picture = draw(&scene);
    assert!(picture.report.problems.is_empty());
    for (point, lit) in [
        ([2.0, 0.0, 0.0], GREEN + BLUE),
        ([-2.0, 0.0, 0.0], RED + BLUE),
        ([0.0, 0.0, 2.0], RED + GREEN),
        ([3.5, 0.0, -2.0], WHITE),
    ] {
        assert_near(
            picture.at(point),
            (Vec3::new(2.0, 1.0, 0.0) + expected(&scene, point.into())) * lit,
            0.02,
        );
    }
}

#[test]
fn any_number_of_suns_shine_on_opaque_and_on_blended_surfaces() {
    for (alpha, blended) in [(1.0, false), (0.5, true)] {
        let mut scene = stage(BLACK);
        scene.settings.shadow_texels = 256;
        let ground = floor(&mut scene, Material { alpha, blended, ..Material::default() }, 9.0);
        add(&mut scene, ground, DIFFUSE_ONLY);
        for number in 0..20u8 {
            let direction = Quat::from_rotation_y(number.into()) * Vec3::new(0.6, -0.8, 0.0);
            scene.world.spawn((Sun { direction, illuminance: PI / 20.0, ..Sun::default() },));
        }
        assert_near(draw(&scene).at(Vec3::ZERO), [0.8 * alpha; 3], 0.01);
    }
}

#[test]
fn a_light_with_no_range_keeps_the_inverse_square_at_a_high_exposure() {
    const EXPOSURE: f32 = 4000.0;
    for spot in [false, true] {
        let mut scene = night();
        scene.settings.post.exposure = EXPOSURE;
        // At an exposure of 1 the light ends after 7 m, far from the view.
        let (position, light) = (Vec3::new(-30.0, 20.0, 0.0), PointLight::new(WHITE, 0.5));
        let pose = Transform::facing(position, -position, Vec3::Y).unwrap().scaled([3.0; 3]);
        match spot {
            true => scene.world.spawn((pose, light.spot(0.4, 0.5))),
            false => scene.world.spawn((pose, light)),
        };
        let lux = 0.5 * position.y / position.length().powi(3);
        assert_near(draw(&scene).at(Vec3::ZERO), [EXPOSURE * lux / PI; 3], 0.005);
    }
}
