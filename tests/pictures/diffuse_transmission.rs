//! Diffuse transmission: a leaf that is lit from behind.

use std::f32::consts::PI;

use crate::kit::*;

/// Reflects 60% of the light as green, and transmits 40% as red.
fn leaves() -> [Material; 2] {
    let diffuse_transmission =
        DiffuseTransmission { strength: 0.4, color: RED, ..DiffuseTransmission::default() };
    deferred_and_forward(Material { diffuse_transmission, double_sided: true, ..Material::color(GREEN) })
}

fn with_leaf(material: Material) -> Scene {
    let mut scene = stage(BLACK);
    scene.settings.shadow_texels = 512;
    // With no specular reflection, the leaf needs both halves of the layers' G-buffer.
    let specular = Specular { strength: 0.0, ..Specular::default() };
    floor(&mut scene, Material { specular, ..material }, 8.0);
    scene
}

#[test]
fn a_sun_shines_through_a_leaf_but_not_through_another_caster_behind_it() {
    for leaf in leaves() {
        for (rise, open, shaded) in [(0.8, RED * 0.4, BLACK), (-0.8, GREEN * 0.6, GREEN * 0.6)] {
            let mut scene = with_leaf(leaf.clone());
            place(&mut scene, Mesh::cube(), Material::default(), Transform::at(2.0, -1.0, -0.75));
            let direction = Vec3::new(0.0, rise, 0.6);
            scene.world.spawn((Sun { direction, illuminance: PI / 0.8, ..Sun::default() },));
            let picture = draw(&scene);
            assert_near(picture.at([-2.0, 0.0, 0.0]), open, 0.01);
            assert_near(picture.at([2.0, 0.0, 0.0]), shaded, 0.01);
        }
    }
}

#[test]
fn a_point_light_with_shadows_shines_through_a_leaf() {
    for leaf in leaves() {
        let mut scene = with_leaf(leaf);
        let light = PointLight { intensity: 4.0 * PI, shadows: true, ..PointLight::default() };
        scene.world.spawn((Transform::at(0.0, -2.0, 0.0), light));
        assert_near(draw(&scene).at([0.0; 3]), RED * 0.4, 0.01);
    }
}

#[test]
fn a_leaf_shows_the_ambient_light_of_both_its_sides() {
    for leaf in leaves() {
        let mut scene = with_leaf(leaf);
        scene
            .world
            .query_mut::<&mut Sky>()
            .into_iter()
            .for_each(|sky| (sky.above, sky.below) = (WHITE, WHITE / 2.0));
        assert_near(draw(&scene).at([0.0; 3]), GREEN * 0.6 + RED * 0.2, 0.01);
    }
}
