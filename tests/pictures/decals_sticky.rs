//! Decals that stick to skinned and morphed meshes by their bind pose.

use specula::{
    ecs::{Influence, MorphTarget},
    glam::Affine3A,
};

use crate::{displacement::displacing, kit::*};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wound {
    Paint,
    Multiply,
    Baked,
}

/// An unlit white strip from x = -2 to 2, whose ends follow two joints. Its morph target moves it 1 m along +Z.
fn limb(scene: &mut Scene, z: f32) -> (Entity, [Entity; 2]) {
    let mesh = edited(Mesh::sheet(4, 1), |vertex| vertex.position *= Vec3::new(4.0, 1.0, 2.0));
    let weights = |vertex: Vertex| {
        [(0, 2.0 - vertex.position.x), (1, 2.0 + vertex.position.x)]
            .map(|(joint, weight)| Influence { joint, weight })
    };
    let influences = mesh.iter_vertices().flat_map(weights).collect();
    let target = MorphTarget { positions: vec![Vec3::Z; mesh.vertex_count()], ..MorphTarget::default() };
    let mesh = mesh.with_influences(influences).unwrap().with_morph_targets(vec![target]).unwrap();
    let joints = [(); 2].map(|()| scene.world.spawn((Transform::at(0.0, 0.0, z),)));
    let limb = place(scene, mesh, Material::unlit(WHITE), Transform::IDENTITY);
    let skin = Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY)));
    scene.world.insert(limb, (skin, MorphWeights(vec![0.0]))).unwrap();
    (limb, joints)
}

/// Shoots straight down, and leaves a square of 1 m that is red on its left and green on its right.
fn shoot(scene: &mut Scene, kind: Wound, x: f32, z: f32) {
    let texels = [[[255, 0, 0, 255]; 8], [[0, 255, 0, 255]; 8]].concat();
    let texture = blocks(scene, ColorSpace::Srgb, 16, &texels);
    let mut bvh = SceneBvh::default();
    let query = bvh.query(&scene.world, &scene.assets, 0.0);
    let hit = query.cast(Ray::new([x, 5.0, z], Vec3::NEG_Y)).unwrap();
    let pose = downward(hit.position, [0.5; 3]);
    let parts = query.bake_decal(pose, 0.1, Layers::ALL);
    drop(query);
    let (parent, sticky) = (Parent(hit.entity), hit.sticky(pose));
    match kind {
        Wound::Paint => _ = scene.world.spawn((parent, sticky, Paint::image(texture.image))),
        Wound::Multiply => _ = scene.world.spawn((parent, sticky, Decal::image(texture.image))),
        Wound::Baked => {
            let material = Material { blended: true, color_texture: Some(texture), ..Material::unlit(WHITE) };
            let material = scene.assets.add(material);
            parts.into_iter().for_each(|part| _ = part.spawn(&mut scene.world, &mut scene.assets, material));
        }
    }
}

#[test]
fn a_wound_appears_where_the_ray_hit_and_then_stretches_and_moves_with_the_skin() {
    for kind in [Wound::Paint, Wound::Multiply, Wound::Baked] {
        let mut scene = stage(BLACK);
        let (limb, joints) = limb(&mut scene, -2.0);
        shoot(&mut scene, kind, 1.0, -2.0);
        let picture = draw(&scene);
        for (x, color) in [(0.35, WHITE), (0.75, RED), (1.25, GREEN), (1.65, WHITE)] {
            assert_near(picture.at([x, 0.0, -2.0]), color, 0.02);
        }

        // The strip is now three times as long, and 3 m further down the picture.
        add(&mut scene, joints[0], Transform::at(-4.0, 0.0, -2.0));
        add(&mut scene, joints[1], Transform::at(4.0, 0.0, -2.0));
        add(&mut scene, limb, MorphWeights(vec![3.0]));
        let picture = draw(&scene);
        for (x, color) in
            [(1.35, WHITE), (1.65, RED), (2.65, RED), (3.35, GREEN), (4.35, GREEN), (4.65, WHITE)]
        {
            assert_near(picture.at([x, 0.0, 1.0]), color, 0.02);
        }
        assert_near(picture.at([2.0, 0.0, 1.65]), WHITE, 0.02);
    }
}

#[test]
fn a_sticky_decal_marks_the_meshes_of_its_skin_and_no_others() {
    for kind in [Wound::Paint, Wound::Multiply] {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(WHITE), 30.0);
        let [(first, joints), (_, other_joints)] = [-2.0, 2.0].map(|z| limb(&mut scene, z));
        joints.into_iter().for_each(|joint| add(&mut scene, joint, Transform::at(0.0, 0.1, -2.0)));
        other_joints.into_iter().for_each(|joint| add(&mut scene, joint, Transform::at(0.0, 0.1, 0.5)));
        let (sleeve, _) = limb(&mut scene, 0.0);
        let skin = Skin::clone(&scene.world.get::<&Skin>(first).unwrap());
        scene.world.insert(sleeve, (skin, MorphWeights(vec![5.0]))).unwrap();
        shoot(&mut scene, kind, 0.0, -1.2);
        shoot(&mut scene, kind, -1.5, 0.5);
        let picture = draw(&scene);
        // On the limb, the floor beside it, the other limb at the same bind position, and the sleeve.
        for (z, color) in [(-1.2, RED), (-0.8, WHITE), (1.3, WHITE), (3.8, RED)] {
            assert_near(picture.at([-0.25, 0.0, z]), color, 0.02);
        }
        assert_near(picture.at([-1.75, 0.0, 0.5]), RED, 0.02);
    }
}

#[test]
fn a_sticky_decal_is_lit_as_one_that_is_projected_in_the_same_place_also_in_a_mirror() {
    let turned =
        Transform::at(0.0, 1.0, 0.0).rotated(Quat::from_rotation_y(-2.0) * Quat::from_rotation_z(0.5));
    let [projected, sticky, bare] = [Some(false), Some(true), None].map(|sticks| {
        let mut scene = stage(BLACK);
        scene.camera = eye([2.0, 5.0, 3.0], [0.0, 0.0, -2.0]);
        scene.world.spawn((Sun { shadow_distance: 0.0, ..Sun::default() },));
        wall_mirror(&mut scene);
        let (limb, joints) = limb(&mut scene, 0.0);
        let matt = scene.assets.add(Material::color(WHITE));
        add(&mut scene, limb, matt);
        joints.into_iter().for_each(|joint| add(&mut scene, joint, turned));
        let normal_image = Some(blocks(&mut scene, ColorSpace::Linear, 1, &[[200, 170, 220, 255]]).image);
        let (paint, pose) =
            (Paint { normal_image, ..Paint::color([0.8, 0.3, 0.1]) }, downward([0.0; 3], [0.9; 3]));
        match sticks {
            Some(true) => _ = scene.world.spawn((Parent(limb), Sticky(pose.to_affine()), paint)),
            Some(false) => _ = scene.world.spawn((Parent(joints[0]), pose, paint)),
            None => {}
        }
        draw(&scene)
    });
    for point in [turned.position, behind_glass(turned.position)] {
        assert!(projected.at(point).distance(bare.at(point)) > 0.1);
        assert_near(sticky.at(point), projected.at(point), 0.01);
    }
}

#[test]
fn a_sticky_decal_on_a_rigid_mesh_keeps_its_shape_under_any_scale() {
    let mut scene = stage(BLACK);
    let pose = Transform::IDENTITY.rotated(Quat::from_rotation_y(0.7)).scaled([9.0, 1.0, 3.0]);
    let slab = place(&mut scene, Mesh::quad(), Material::unlit(WHITE), pose);
    shoot(&mut scene, Wound::Paint, 0.0, 0.0);
    add(&mut scene, slab, Transform { position: Vec3::X * 2.0, ..pose });
    let picture = draw(&scene);
    for (x, z, color) in [(1.65, 0.35, RED), (2.35, -0.35, GREEN), (2.35, 0.35, GREEN), (2.65, 0.0, WHITE)] {
        assert_near(picture.at([x, 0.0, z]), color, 0.02);
    }
}

#[test]
fn a_scene_file_s_sticky_and_baked_decals_sway_with_their_receivers() {
    for (table, key) in [("paint", "sticky"), ("decal", "sticky"), ("paint", "baked")] {
        let mut scene = crate::support::scene(&format!(
            "camera = {{ position = [0, 5, 0], up = [0, 0, -1], ortho_height = 9 }}
            [[object]]\nshape = 'sheet'\nscale = [4, 1, 4]\nmaterial = {{ unlit = true, color = [1, 1, 1] }}
            wind = {{ amplitude = 4, wavelength = 1e6, free_end = [0, 0, 1], stiffness = 1 }}
            [[{table}]]\ncenter = [0, 0, 0]\nhalf_extents = [0.6, 0.6, 1]\nforward = [0, -1, 0]\nup = [0, 0, 1]
            color = [1, 0, 0]\n{key} = true"
        ));
        scene.set_time(0.5);
        let picture = draw(&scene);
        assert_near(picture.at([2.0, 0.0, 0.0]), RED, 0.02);
        assert_near(picture.at([0.3, 0.0, 0.0]), WHITE, 0.02);
    }
}

#[test]
fn a_sticky_decal_goes_with_the_vertices_that_a_shader_moves() {
    let mut scene = stage(BLACK);
    let (limb, _) = limb(&mut scene, 0.0);
    let material =
        displacing(&mut scene, "v.position += vec3f(0, 0.5, 2);", [0.0, 0.5, 2.0], Material::unlit(WHITE));
    let material = scene.assets.add(material);
    add(&mut scene, limb, material);
    scene.world.spawn((Parent(limb), Sticky(downward([0.0; 3], [0.5; 3]).to_affine()), Paint::color(RED)));
    let picture = draw(&scene);
    assert_near(picture.at([0.0, 0.0, 2.0]), RED, 0.02);
    assert_near(picture.at([1.0, 0.0, 2.0]), WHITE, 0.02);
}
