//! Penumbrae (PCSS), compared with the part of a disc that a straight edge leaves visible.

use std::f32::consts::PI;

use crate::{kit::*, punctual_lights::night};

/// The share of a disc on one side of a line that is `distance` radii from its centre.
fn visible_share(distance: f32) -> f32 {
    let distance = distance.clamp(-1.0, 1.0);
    0.5 + (distance * (1.0 - distance * distance).sqrt() + distance.asin()) / PI
}

/// Shades the floor at x < 0 with a plate at some height, and compares every pixel with a penumbra of this radius.
#[track_caller]
fn assert_penumbra(mut scene: Scene, height: f32, radius: f32) {
    let turn = Quat::from_rotation_y(0.3);
    scene.camera = eye([0.0, 0.2, 0.0], [0.0; 3]).orthographic(2.0 * radius);
    let open = draw(&scene);
    let plate = Transform { position: turn * Vec3::new(-2.0, height, 0.0), ..Transform::IDENTITY };
    place(&mut scene, Mesh::quad(), Material::default(), plate.rotated(turn).scaled([4.0; 3]));
    let shadowed = draw(&scene);
    for ((found, open), point) in
        radiances(&shadowed).zip(radiances(&open)).zip(ground(scene.camera).flatten())
    {
        let (found, expected) = (found.x / open.x, visible_share(point.dot(turn * Vec3::X) / radius));
        assert!((found - expected).abs() < 0.08, "{found} for {expected} at {point}, under {height} m");
    }
}

#[test]
fn the_suns_penumbra_grows_with_its_size_and_the_casters_height() {
    for (degrees, height) in [(None, 8.0), (None, 18.0), (Some(4f32), 2.0)] {
        let mut scene = night();
        scene.world.spawn((Sun { direction: Vec3::NEG_Y, ..Sun::default() },));
        degrees.inspect(|degrees| scene.settings.sun_angular_diameter = degrees.to_radians());
        assert_penumbra(scene, height, height * (degrees.unwrap_or(0.53) / 2.0).to_radians().tan());
    }
}

#[test]
fn a_point_lights_penumbra_follows_its_radius() {
    for (radius, height) in [(0.1, 2.0), (0.4, 1.0), (0.25, 2.5)] {
        let mut scene = night();
        scene
            .world
            .spawn((Transform::at(0.0, 4.0, 0.0), PointLight { radius, ..PointLight::new(WHITE, 40.0) }));
        assert_penumbra(scene, height, radius * height / (4.0 - height));
    }
}
