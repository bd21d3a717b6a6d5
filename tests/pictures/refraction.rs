//! Solid glass: refraction by Snell's law, absorption by the Beer-Lambert law, and dispersion.

use specula::ecs::Volume;

use crate::{kit::*, support::draw_with};

/// Glass that reflects nothing.
fn solid(volume: Volume) -> Material {
    let mut glass = Material { volume, ..Material::glass(WHITE) };
    glass.specular.strength = 0.0;
    glass
}

#[test]
fn a_volume_absorbs_by_its_thickness_in_the_world() {
    let attenuation_color = Vec3::new(0.8, 0.5, 0.2);
    for (scale, double_sided) in
        [([3.0, 1.0, 3.0], false), ([1.0, 2.0, 4.0], false), ([3.0, 0.25, 3.0], true)]
    {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(WHITE), 20.0);
        let volume =
            Volume { thickness: 1.0, attenuation_color, attenuation_distance: 2.0, ..Volume::default() };
        place(
            &mut scene,
            Mesh::cube(),
            Material { double_sided, ..solid(volume) },
            Transform::at(0.0, 2.0, 0.0).scaled(scale),
        );
        assert_near(draw(&scene).at([0.0; 3]), attenuation_color.powf(scale[1] / 2.0), 4e-3);
    }
}

/// The position along X at which each primary shows the edge of a white floor, through a slab that is tilted by 45 degrees.
fn edge_through_slab(material: Material) -> Vec3 {
    let mut scene = stage(BLACK);
    place(
        &mut scene,
        Mesh::quad(),
        Material::unlit(WHITE),
        Transform::at(-10.0, -5.0, 0.0).scaled([20.0; 3]),
    );
    let tilted = Transform::IDENTITY.rotated(Quat::from_rotation_z(45f32.to_radians()));
    place(&mut scene, Mesh::quad(), material, tilted.scaled([8.0, 1.0, 8.0]));
    let picture = draw_with(&mut shared(), &scene, [360, 360]);
    (120..240).map(|x| picture.pixel(x, 180)).sum::<Vec3>() / 40.0 - 1.5
}

/// The sideways shift of a ray after 2 m in that slab.
fn shift(ior: f32) -> f32 {
    let incidence = 45f32.to_radians();
    -2.0 * (incidence - (incidence.sin() / ior).asin()).sin()
}

#[test]
fn a_volume_displaces_its_background_by_snells_law_and_a_thin_wall_does_not() {
    for ior in [1.0, 1.33, 2.0] {
        let slab = Material { ior, ..solid(Volume { thickness: 2.0, ..Volume::default() }) };
        assert_near(edge_through_slab(slab), [shift(ior); 3], 0.01);
    }
    assert_near(edge_through_slab(solid(Volume::default())), [0.0; 3], 0.01);
}

#[test]
fn dispersion_refracts_blue_more_than_red() {
    let prism = Material { dispersion: 8.0, ..solid(Volume { thickness: 2.0, ..Volume::default() }) };
    assert_near(edge_through_slab(prism), [1.4, 1.5, 1.6].map(shift), 0.02);
}
