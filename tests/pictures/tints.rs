//! Tints: the colour, emission, opacity and shader data of single entities.

use specula::ecs::Fault;

use crate::{kit::*, picking::pick, support, surface_shaders::with_shader, transparency::upright};

#[test]
fn a_hundred_thousand_tinted_entities_are_one_draw() {
    let mut scene = stage(BLACK);
    let (mesh, material) = (scene.assets.add(Mesh::quad()), scene.assets.add(Material::unlit(WHITE)));
    let color = |x: f32, z: f32| Vec3::new(0.5 + x / 16.0, 0.5 + z / 8.0, 0.25);
    scene.world.spawn_batch((0..100_000).map(|index| {
        let (x, z) = ((index % 400) as f32 * 0.03 - 6.0, (index / 400) as f32 * 0.03 - 3.75);
        (Transform::at(x, 0.0, z).scaled([0.031; 3]), mesh, material, Tint::color(color(x, z)))
    }));
    // One with no tint shares the draw too.
    scene.world.spawn((Transform::at(7.0, 0.0, 0.0), mesh, material));
    let picture = draw(&scene);
    assert_eq!((picture.report.instances, picture.report.draws, picture.report.draw_calls), (100_001, 1, 1));
    for (x, z) in [(-5.05, -3.05), (0.05, 0.05), (4.55, 2.25)] {
        assert_near(picture.at([x, 0.0, z]), color(x, z), 5e-3);
    }
    assert_near(picture.at([7.0, 0.0, 0.0]), WHITE, 1e-3);
}

#[test]
fn a_tint_lights_and_reflects_as_a_material_with_its_values_does() {
    let (color, emissive) = (Vec3::new(0.25, 1.0, 0.5), Vec3::new(2.0, 0.0, 0.125));
    let [plain, tinted] = [false, true].map(|tinted| {
        let mut scene = busy();
        let material =
            if tinted { Material::default() } else { Material { emissive, ..Material::color(color) } };
        let cube = place(&mut scene, Mesh::cube(), material, Transform::at(-1.5, 0.5, -1.0));
        if tinted {
            add(&mut scene, cube, Tint { color, emissive, ..Tint::NONE });
        }
        draw(&scene)
    });
    assert!(tinted.at(behind_glass([-1.5, 0.5, -1.0])).x > 1.5);
    radiances(&tinted).zip(radiances(&plain)).for_each(|(tinted, plain)| assert_near(tinted, plain, 8e-3));
}

#[test]
fn a_root_s_tint_reaches_its_parts_and_instances_and_combines_with_their_own() {
    let mut scene = stage(BLACK);
    let (mesh, material) = (scene.assets.add(Mesh::quad()), scene.assets.add(Material::unlit(WHITE)));
    let flash = Tint { emissive: BLUE, ..Tint::color([0.5, 1.0, 0.0]) };
    let root = scene.world.spawn((Transform::IDENTITY, flash));
    let node = scene.world.spawn((Transform::IDENTITY, Parent(root)));
    let mut part =
        |x, parent| scene.world.spawn((Transform::at(x, 0.0, 0.0), Parent(parent), mesh, material));
    let [_, own, broken] = [-4.0, -2.0, 0.0].map(|x| part(x, node));
    add(&mut scene, own, Tint { emissive: BLUE, ..Tint::color([0.5; 3]) });
    add(&mut scene, broken, Tint::color(Vec3::NAN));
    let set = Instances::new([(Transform::at(2.0, 0.0, 0.0), mesh, material)]).unwrap();
    scene.world.spawn((Transform::IDENTITY, Parent(node), set));
    scene.world.spawn((Transform::at(4.0, 0.0, 0.0), mesh, material));

    let picture = draw(&scene);
    let inherited = [0.5, 1.0, 1.0];
    for (x, color) in
        [(-4.0, inherited), (-2.0, [0.25, 0.5, 2.0]), (0.0, inherited), (2.0, inherited), (4.0, [1.0; 3])]
    {
        assert_near(picture.at([x, 0.0, 0.0]), color, 2e-3);
    }
    let problems: Vec<_> = picture.report.problems.iter().map(|it| (it.entity, it.fault)).collect();
    assert_eq!(problems, [(broken, Fault::BadTint)]);
}

#[test]
fn an_opacity_fades_any_material_and_leaves_its_other_entities_alone() {
    let blended =
        |blend_mode| Material { blended: true, alpha: 0.5, blend_mode, ..Material::unlit(RED * 0.5) };
    let modes = [BlendMode::Alpha, BlendMode::Premultiplied, BlendMode::Additive];
    for material in modes.map(blended).into_iter().chain([Material::unlit(RED), Material::glass(BLUE)]) {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(GREEN), 20.0);
        let (mesh, material) = (scene.assets.add(Mesh::cube()), scene.assets.add(material));
        let opacities = [(-4.0, 1.0), (-2.0, 0.9999), (0.0, 0.25), (2.0, 0.0), (4.0, -1.0)];
        for (x, opacity) in opacities {
            scene.world.spawn((Transform::at(x, 1.0, 0.0), mesh, material, Tint::opacity(opacity)));
        }
        scene.world.spawn((Transform::at(6.0, 1.0, 0.0), mesh, material));
        let picture = draw(&scene);
        let whole = picture.at([6.0, 0.0, 0.0]);
        assert!(whole.distance(GREEN) > 0.2);
        for (x, opacity) in opacities {
            assert_near(picture.at([x, 0.0, 0.0]), GREEN.lerp(whole, f32::max(opacity, 0.0)), 4e-3);
        }
    }
}

#[test]
fn a_fading_entity_s_shadow_fades_and_it_is_picked_until_it_is_gone() {
    let mut scene = stage(BLACK);
    let ground = floor(&mut scene, Material::default(), 20.0);
    scene.world.spawn((Sun { direction: Vec3::new(0.0, -1.0, 1.0), ..Sun::default() },));
    scene.settings.shadow_texels = 512;
    let cube = place(&mut scene, Mesh::cube(), Material::default(), upright([0.0, 3.0, 0.0], 2.0));
    for (opacity, picked) in [(1.0, cube), (0.25, cube), (0.0, ground)] {
        add(&mut scene, cube, Tint::opacity(opacity));
        let picture = draw(&scene);
        assert_near(picture.at([0.0, 0.0, 3.0]), picture.at([-5.0, 0.0, 3.0]) * (1.0 - opacity), 0.02);
        assert_eq!(pick(&scene, Aim::ahead(scene.camera)).unwrap().entity, picked);
    }
}

#[test]
fn a_shader_reads_each_entity_s_data_in_the_picture_and_in_picks() {
    let mut scene = stage(BLACK);
    let body = "s.color = at.data.rgb; s.alpha = at.data.a;";
    let dissolve =
        with_shader(&mut scene, body, Material { alpha_cutoff: Some(0.5), ..Material::unlit(WHITE) });
    let (mesh, material) = (scene.assets.add(Mesh::quad()), scene.assets.add(dissolve));
    let [_, _, kept] =
        [(3.0, 1.0, [0.0, 3.0, 0.0, 1.0]), (0.0, 2.0, [1.0, 0.0, 0.0, 0.0]), (0.0, 1.0, [1.0; 4])].map(
            |(x, y, data)| {
                scene.world.spawn((
                    Transform::at(x, y, 0.0),
                    mesh,
                    material,
                    Tint { data, ..Tint::color([0.5; 3]) },
                ))
            },
        );
    let picture = draw(&scene);
    assert_near(picture.at([3.0, 0.0, 0.0]), GREEN * 1.5, 2e-3);
    assert_near(picture.at([0.0; 3]), WHITE * 0.5, 2e-3);
    assert_eq!(pick(&scene, Aim::ahead(scene.camera)).unwrap().entity, kept);
}

#[test]
fn a_scene_file_has_tints_and_billboards() {
    let scene = support::scene(
        "camera = { position = [3, 0, 3], look_at = [0, 0, 0] }
        environment = { sky = [0, 0, 0], ground = [0, 0, 0] }
        [[object]]
        shape = 'quad'
        material = { unlit = true }
        billboard = { axis = [0, 1, 0], roll = 45 }
        tint = { color = [1, 0, 0], emissive = [0, 2, 0], opacity = 0.5 }",
    );
    assert_near(draw(&scene).at([0.0, 0.6, 0.0]), [0.5, 1.0, 0.0], 3e-3);
}
