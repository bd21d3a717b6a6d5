//! Transparency: alpha blending, back-to-front sorting, and transmission (glass).

use specula::ecs::Fog;

use crate::kit::*;

pub fn blended(color: Vec3, alpha: f32) -> Material {
    Material { blended: true, alpha, ..Material::unlit(color) }
}

/// Checks every pixel that shows the ground within 15 m of the origin.
pub fn assert_ground_radiance(scene: &Scene, expected: [f32; 3]) {
    let picture = draw(scene);
    let near = radiances(&picture)
        .zip(ground(scene.camera))
        .filter(|(_, at)| at.is_some_and(|at| at.length() < 15.0));
    assert!(near.map(|(found, _)| assert_near(found, expected, 2e-3)).count() > 3000);
}

/// A square that faces +Z.
pub fn upright(at: impl Into<Vec3>, side: f32) -> Transform {
    Transform { position: at.into(), ..Transform::IDENTITY }
        .rotated(Quat::from_rotation_x(90f32.to_radians()))
        .scaled([side; 3])
}

pub fn horizontal(height: f32, side: f32) -> Transform {
    Transform::at(0.0, height, 0.0).scaled([side; 3])
}

#[test]
fn layers_blend_from_back_to_front_in_any_order_of_spawning() {
    let layers = [(RED, 1.0), (GREEN, 2.0), (BLUE, 3.0)];
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut scene = stage(BLACK);
        for (color, height) in order.map(|layer| layers[layer]) {
            place(&mut scene, Mesh::quad(), blended(color, 0.5), horizontal(height, 4.0));
        }
        assert_near(draw(&scene).at([0.0; 3]), [0.125, 0.25, 0.5], 2e-3);
    }
}

#[test]
fn instances_of_two_materials_interleave() {
    let mut scene = stage(BLACK);
    let (quad, red) = (scene.assets.add(Mesh::quad()), scene.assets.add(blended(RED, 0.5)));
    scene.world.spawn_batch([1.0, 3.0].map(|height| (horizontal(height, 4.0), quad, red)));
    place(&mut scene, Mesh::quad(), blended(GREEN, 0.5), horizontal(2.0, 4.0));
    assert_near(draw(&scene).at([0.0; 3]), [0.625, 0.25, 0.0], 2e-3);
}

#[test]
fn a_wide_sheet_sorts_between_the_meshes_over_and_under_it_wherever_its_centre_is() {
    for middle in [-40.0, 0.0, 5.0, 40.0] {
        let mut scene = stage(BLACK);
        scene.camera = eye([0.0, 3.0, 6.0], [0.0; 3]);
        place(
            &mut scene,
            Mesh::quad(),
            blended(GREEN, 0.5),
            Transform::at(0.0, 0.0, middle).scaled([100.0; 3]),
        );
        place(&mut scene, Mesh::quad(), blended(BLUE, 0.5), upright([0.0, 0.5, 1.0], 1.0));
        place(&mut scene, Mesh::quad(), blended(RED, 0.5), upright([0.0, -0.5, -1.0], 1.0));
        assert_near(draw(&scene).at([0.0; 3]), [0.125, 0.25, 0.5], 2e-3);
    }
}

#[test]
fn layers_at_one_place_keep_their_order_whoever_was_spawned_first() {
    let pictures = [false, true].map(|reversed| {
        let mut scene = stage(BLACK);
        let quad = scene.assets.add(Mesh::quad());
        let mut layers =
            [RED, GREEN].map(|color| (horizontal(1.0, 4.0), quad, scene.assets.add(blended(color, 0.5))));
        layers.rotate_left(reversed.into());
        scene.world.spawn_batch(layers);
        draw(&scene).at([0.0; 3])
    });
    assert_eq!(pictures[0], pictures[1]);
    assert!((pictures[0].element_sum() - 0.75).abs() < 2e-3);
}

#[test]
fn the_far_side_of_a_shape_is_blended_first() {
    let mut scene = stage(BLACK);
    let cube = edited(Mesh::cube(), |vertex| {
        vertex.color = if vertex.normal.y > 0.0 { [0.0, 1.0, 0.0, 1.0] } else { [1.0, 0.0, 0.0, 1.0] }
    });
    let entity =
        place(&mut scene, cube, Material { double_sided: true, ..blended(WHITE, 0.5) }, horizontal(0.0, 2.0));
    assert_near(draw(&scene).at([0.0; 3]), [0.25, 0.5, 0.0], 2e-3);
    add(&mut scene, entity, Transform::IDENTITY.scaled([2.0, -2.0, 2.0]));
    assert_near(draw(&scene).at([0.0; 3]), [0.5, 0.25, 0.0], 2e-3);
}

#[test]
fn a_blended_surface_is_depth_tested_shows_when_coplanar_and_takes_no_decals() {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.0, 0.6, 6.0], [0.0; 3]);
    floor(&mut scene, Material::unlit(RED), 50.0);
    place(
        &mut scene,
        Mesh::quad(),
        blended(GREEN, 0.5),
        horizontal(0.0, 37.0).rotated(Quat::from_rotation_y(0.4)),
    );
    place(&mut scene, Mesh::quad(), blended(BLUE, 0.5), horizontal(-0.01, 37.0));
    scene.world.spawn((downward([0.0; 3], [500.0, 500.0, 1.0]), Decal::color([0.5; 3])));
    assert_ground_radiance(&scene, [0.25, 0.5, 0.0]);
}

#[test]
fn where_a_blended_mesh_has_an_alpha_of_one_it_is_opaque_and_casts_a_shadow() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::default(), 20.0);
    let texture = blocks(&mut scene, ColorSpace::Srgb, 2, &[[255, 0, 0, 255], [255, 0, 0, 0]]);
    let leaf = Material { color_texture: Some(texture), ..blended(WHITE, 1.0) };
    place(&mut scene, Mesh::quad(), leaf, horizontal(3.0, 2.0));
    scene.world.spawn((Sun { direction: Vec3::new(0.0, -1.0, 1.0), ..Sun::default() },));
    scene.settings.shadow_texels = 512;
    let picture = draw(&scene);
    assert_near(picture.at([-0.5, 0.0, 0.0]), RED, 1e-3);
    assert_near(picture.at([-0.5, 0.0, 3.0]), BLACK, 1e-3);
    assert!(picture.at([0.5, 0.0, 3.0]).min_element() > 0.6);
    assert_near(picture.at([0.5, 0.0, 0.0]), picture.at([0.5, 0.0, 3.0]), 2e-3);
}

#[test]
fn a_blended_surface_is_lit_as_an_opaque_one_is() {
    let [opaque, blended] = [false, true].map(|blended| {
        let mut scene = stage(Vec3::new(0.2, 0.3, 0.5));
        floor(&mut scene, Material::unlit(BLACK), 20.0);
        let paint = Material { blended, alpha: 0.5, ..Material::color([0.8, 0.4, 0.2]) };
        place(&mut scene, Mesh::quad(), paint, horizontal(1.0, 4.0));
        scene.world.spawn((Sun { shadow_distance: 0.0, ..Sun::default() },));
        draw(&scene).at([0.0; 3])
    });
    assert_near(blended, opaque / 2.0, 3e-3);
}

#[test]
fn a_blended_surface_shows_in_a_mirror() {
    let mut scene = stage(BLUE);
    scene.camera = eye([2.0, 0.0, 4.0], [0.0; 3]);
    wall_mirror(&mut scene);
    let both_sides = Material { double_sided: true, ..blended(RED, 0.25) };
    place(&mut scene, Mesh::quad(), both_sides, upright([0.0; 3], 1.0));
    assert_near(draw(&scene).at(behind_glass([0.0; 3])), [0.25, 0.0, 0.75], 5e-3);
}

#[test]
fn each_layer_is_fogged_by_its_own_distance() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::unlit(RED), 20.0);
    place(&mut scene, Mesh::quad(), blended(GREEN, 0.5), horizontal(3.0, 4.0));
    scene.world.spawn((Fog { color: BLUE, density: 0.2, falloff: 0.0, ..Fog::default() },));
    let fogged = |color: Vec3, metres: f32| BLUE.lerp(color, (-0.2 * metres).exp());
    assert_near(draw(&scene).at([0.0; 3]), fogged(RED, 5.0).midpoint(fogged(GREEN, 2.0)), 3e-3);
}

#[test]
fn glass_tints_its_background_and_reflects_by_its_ior() {
    for (ior, reflected) in [(1.5, 0.04), (2.0, 1.0 / 9.0)] {
        let mut scene = stage(WHITE * 2.0);
        floor(&mut scene, Material::unlit([1.0, 1.0, 0.5]), 20.0);
        let tint = Vec3::new(0.2, 0.9, 0.6);
        place(&mut scene, Mesh::quad(), Material { ior, ..Material::glass(tint) }, horizontal(1.0, 4.0));
        let expected = tint * Vec3::new(1.0, 1.0, 0.5) * (1.0 - reflected) + 2.0 * reflected;
        assert_near(draw(&scene).at([0.0; 3]), expected, 4e-3);
    }
}

#[test]
fn glass_reflects_by_fresnel_through_a_mirror_or_else_ssr() {
    for (mirror, height) in [(true, 1.0), (true, 4.0), (false, 1.0)] {
        let mut scene = stage(BLACK);
        scene.camera = eye([0.0, height, 4.0], [0.0; 3]);
        let pane = floor(&mut scene, Material::glass(WHITE), 20.0);
        place(&mut scene, Mesh::quad(), Material::unlit(RED * 4.0), upright([0.0, height / 2.0, -2.0], 0.8));
        if mirror {
            add(&mut scene, pane, Mirror::default());
        }
        let picture = draw(&scene);
        let fresnel = 0.04 + 0.96 * (1.0 - height / height.hypot(4.0)).powi(5);
        assert_near(picture.at([0.0; 3]), RED * 4.0 * fresnel, 0.2 * fresnel);
        assert_near(picture.at([1.5, 0.0, 0.0]), BLACK, 1e-3);
    }
}

#[test]
fn rough_glass_blurs_its_background_and_conserves_energy() {
    let [clear, frosted] = [0.0, 0.6].map(|roughness| {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(BLACK), 20.0);
        place(&mut scene, Mesh::quad(), blended(RED * 2.0, 0.5), horizontal(0.1, 1.0));
        place(
            &mut scene,
            Mesh::quad(),
            Material { roughness, ..Material::glass(WHITE) },
            horizontal(2.0, 8.0),
        );
        draw(&scene)
    });
    assert_near(clear.at([0.75, 0.0, 0.0]), BLACK, 1e-3);
    assert!(frosted.at([0.75, 0.0, 0.0]).x > 0.1);
    let light = |picture| radiances(picture).map(|radiance| radiance.x).sum::<f32>();
    assert!((light(&frosted) / light(&clear) - 1.0).abs() < 0.03);
}

#[test]
fn frosted_panes_of_one_kind_blur_and_tint_each_other() {
    let [shared, apart] = [true, false].map(|shared| {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(WHITE), 1.0);
        place(&mut scene, Mesh::quad(), Material::unlit(BLACK), horizontal(-0.01, 20.0));
        let frosted = Material { roughness: 0.6, ..Material::glass([0.5; 3]) };
        let (quad, first) = (scene.assets.add(Mesh::quad()), scene.assets.add(frosted.clone()));
        let second = if shared { first } else { scene.assets.add(frosted) };
        scene.world.spawn_batch([(horizontal(1.0, 8.0), quad, first), (horizontal(2.0, 8.0), quad, second)]);
        draw(&scene)
    });
    assert!(shared.at([0.0; 3]).x > shared.at([1.0, 0.0, 0.0]).x && shared.image == apart.image);
    let light = radiances(&shared).map(|radiance| radiance.x).sum::<f32>() / 100.0;
    assert!((light - 0.48 * 0.48).abs() < 0.015, "{light}");
}

#[test]
fn where_a_texture_transmits_nothing_glass_is_opaque_and_casts_a_shadow() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::default(), 20.0);
    let transmission_texture = Some(blocks(&mut scene, ColorSpace::Linear, 2, &[[0; 4], [255; 4]]));
    place(
        &mut scene,
        Mesh::quad(),
        Material { transmission_texture, ..Material::glass(RED) },
        horizontal(3.0, 2.0),
    );
    scene.world.spawn((Sun { direction: Vec3::new(0.0, -1.0, 1.0), ..Sun::default() },));
    scene.settings.shadow_texels = 512;
    let picture = draw(&scene);
    assert_near(picture.at([-0.5, 0.0, 3.0]), BLACK, 1e-3);
    // The glass tints the sun on its way in as it does the view of the floor.
    assert!(picture.at([0.5, 0.0, 3.0]).x > 0.6);
    assert_near(picture.at([0.5, 0.0, 0.0]), picture.at([0.5, 0.0, 3.0]), 3e-3);
    assert_near(picture.at([-0.5, 0.0, 0.0]), RED * 0.96 * 3.0 / 2f32.sqrt() / std::f32::consts::PI, 3e-3);
}

#[test]
fn the_dense_core_of_a_smoke_sprite_is_lit_as_its_rim_is() {
    let mut scene = stage(WHITE);
    scene.settings.ambient_occlusion = Some(Default::default());
    floor(&mut scene, Material::unlit(BLACK), 20.0);
    place(&mut scene, Mesh::cube(), Material::unlit(BLACK), Transform::at(0.0, 0.6, 0.7));
    scene.world.spawn((downward([0.0; 3], [9.0; 3]), Decal::color([0.5; 3])));
    let texture =
        blocks(&mut scene, ColorSpace::Srgb, 3, &[[255, 255, 255, 128], [255; 4], [255, 255, 255, 128]]);
    let smoke = Material { blended: true, color_texture: Some(texture), ..Material::default() };
    place(&mut scene, Mesh::quad(), smoke, horizontal(0.3, 3.0));
    let picture = draw(&scene);
    assert_near(picture.at([0.0; 3]), picture.at([1.0, 0.0, 0.0]) * 255.0 / 128.0, 5e-3);
}

#[test]
fn soft_sprites_shade_the_ground_and_not_each_other() {
    let mut scene = stage(BLACK);
    scene.settings.shadow_texels = 512;
    floor(&mut scene, Material::default(), 20.0);
    scene.world.spawn((Sun { direction: Vec3::new(1.0, -1.0, 0.0), ..Sun::default() },));
    let texture = blocks(&mut scene, ColorSpace::Srgb, 1, &[[255, 255, 255, 204]]);
    let smoke = Material { blended: true, color_texture: Some(texture), ..Material::default() };
    place(&mut scene, Mesh::quad(), smoke.clone(), Transform::at(-4.0, 4.0, 0.0).scaled([1.5; 3]));
    place(&mut scene, Mesh::quad(), smoke, Transform::at(-2.0, 2.0, 0.0).scaled([1.5; 3]));
    let picture = draw(&scene);
    assert_near(picture.at([-2.0, 0.0, 0.0]), picture.at([-4.0, 0.0, 0.0]), 2e-3);
    assert_near(picture.at([0.0; 3]), picture.at([3.0, 0.0, 0.0]) * 0.04, 0.01);
}
