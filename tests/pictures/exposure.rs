//! Pre-exposure: light is linear, so scaling every source and dividing the exposure changes nothing.

use crate::kit::*;

/// Every source of light, times `gain`, with every pass that stores radiance.
pub fn lit_by(gain: f32) -> Scene {
    let mut scene = busy();
    let orange = Vec3::new(3.0, 0.9, 0.1) * gain;
    scene.world.query_mut::<&mut Sky>().into_iter().for_each(|sky| sky.intensity *= gain);
    scene.world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.illuminance *= gain);
    scene.world.spawn((Fog { color: Vec3::splat(0.4 * gain), lamp_glow: 1.0, ..Fog::default() },));
    let light = PointLight { intensity: 2.0 * gain, range: Some(6.0), ..PointLight::default() };
    scene.world.spawn((Transform::at(1.0, 1.5, 1.5), light));
    let emitter = Material { emissive: orange, ..Material::default() };
    let pane = Material { blended: true, alpha: 0.5, ..emitter.clone() };
    for (x, material) in [(-2.5, emitter), (-1.5, Material::unlit(orange)), (1.5, pane)] {
        place(&mut scene, Mesh::cube(), material, Transform::at(x, 0.4, -1.0).scaled([0.8; 3]));
    }
    let ball = place(&mut scene, Mesh::sphere(), Material::default(), Transform::at(-1.2, 0.5, 1.0));
    add(&mut scene, ball, Ambient([orange, BLACK, BLACK, BLACK, BLACK, BLACK, BLACK, BLACK, BLACK]));
    let glowing = Paint { emissive: Some(orange), ..Paint::default() };
    scene.world.spawn((downward([0.3, 0.0, 1.5], [0.4; 3]), glowing));
    scene.settings.post = Post { exposure: 1.0 / gain, bloom: Some(Bloom::default()), ..Post::PLAIN };
    scene
}

#[test]
fn daylight_and_starlight_give_the_picture_of_ordinary_light() {
    let ordinary = draw(&lit_by(1.0));
    assert!(ordinary.at([-1.5, 0.4, -0.6]).x > 2.0, "the unlit box shows");
    for gain in [4e4, 1e-7] {
        for (found, expected) in radiances(&draw(&lit_by(gain))).zip(radiances(&ordinary)) {
            assert_near(found, expected, 0.003 + 0.01 * expected.max_element());
        }
    }
}
