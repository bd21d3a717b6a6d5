//! Wind, skinning and morph targets, compared with static meshes whose vertices are computed here.

use std::f32::consts::TAU;

use specula::{
    ecs::{Influence, MorphTarget, Poses, SparseMorphTarget},
    glam::Affine3A,
    hecs::EntityBuilder,
};

use crate::{kit::*, meshes::normals};

const TIME: f32 = 0.7;
const WIND: Wind = Wind {
    direction: Vec3::new(0.0, 2.0, 1.0),
    amplitude: 0.4,
    frequency: 0.3,
    wavelength: 7.0,
    ripples: 0.8,
};
const CLOTH: Vec3 = Vec3::new(0.9, 0.4, 0.1);

/// The wind's displacement, by the formula in the manual.
fn wind_displaced(point: Vec3, weight: f32) -> Vec3 {
    let along = WIND.direction.normalize();
    let lag = point.dot(along + 0.4 * along.cross(Vec3::Y)) / WIND.wavelength + WIND.ripples * weight;
    point + along * WIND.amplitude * weight * (TAU * (WIND.frequency * TIME - lag)).sin()
}

/// A deformed sheet, and the analytic position of each of its UVs.
type Case = (EntityBuilder, Box<dyn Fn(Vec2) -> Vec3>);

fn flat(uv: Vec2) -> Vec3 {
    Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5)
}

fn pose() -> Transform {
    Transform::at(0.3, 1.2, 0.0).rotated(Quat::from_rotation_x(0.5)).scaled([3.0, 1.0, 2.0])
}

fn sheet() -> Mesh {
    Mesh::sheet(24, 24)
}

/// Adds four morph targets. The third tilts the sheet about Z, by 45 degrees at a weight of 1. The second does nothing,
/// and the others lift the sheet.
fn with_targets(mesh: Mesh) -> Mesh {
    let each = |offset: fn(&Vertex) -> Vec3| mesh.vertices().iter().map(offset).collect();
    let lift = MorphTarget { positions: each(|_| Vec3::Y), ..Default::default() };
    let tilt = MorphTarget {
        positions: each(|vertex| Vec3::Y * vertex.position.x),
        normals: each(|_| Vec3::NEG_X),
        tangents: each(|_| Vec3::Y),
    };
    mesh.with_morph_targets(vec![lift.clone(), MorphTarget::default(), tilt, lift]).unwrap()
}

fn weights() -> MorphWeights {
    MorphWeights(vec![0.0, 1.0, 0.8, -0.25])
}

fn morphed(point: Vec3) -> Vec3 {
    point + Vec3::Y * (0.8 * point.x - 0.25)
}

/// Binds a mesh to six of 300 joints under `root`, by uniform weights. Also returns the blended skinning matrix.
fn with_skin(scene: &mut Scene, mesh: Mesh, root: Transform) -> (Mesh, Skin, Affine3A) {
    let parent = Parent(scene.world.spawn((root,)));
    let local = |joint: u16| {
        Transform::at(0.0, f32::from(joint) / 600.0, 0.0)
            .rotated(Quat::from_rotation_z(f32::from(joint) / 400.0))
    };
    let bind = Affine3A::from_translation(Vec3::new(0.1, -0.2, 0.0));
    let skin = Skin::new((0..300).map(|joint| (scene.world.spawn((local(joint), parent)), bind)));
    let six = [(0, 1.0), (40, 2.0), (299, 1.0), (7, 3.0), (260, 1.0), (100, 2.0)];
    let influences = six.map(|(joint, weight)| Influence { joint, weight }).repeat(mesh.vertices().len());
    let weighted_matrices =
        six.map(|(joint, weight)| specula::glam::Mat4::from(local(joint).to_affine()) * (weight / 10.0));
    let mean = root.to_affine() * Affine3A::from_mat4(weighted_matrices.into_iter().sum()) * bind;
    (mesh.with_influences(influences).unwrap(), skin, mean)
}

fn case(scene: &mut Scene, [morph, skin, wind]: [bool; 3], mut pose: Transform) -> Case {
    let (mut entity, mut mesh, mut matrix) = (EntityBuilder::new(), sheet(), pose.to_affine());
    if morph {
        mesh = with_targets(mesh);
        entity.add(weights());
    }
    if skin {
        let skin;
        (mesh, skin, matrix) = with_skin(scene, mesh, pose);
        entity.add(skin);
        pose = Transform::at(500.0, 0.0, 0.0).scaled([-1.0; 3]);
    }
    if wind {
        mesh = mesh.with_sway(|vertex| vertex.uv[0].x).unwrap();
        entity.add(WIND);
    }
    entity.add(pose).add(scene.assets.add(mesh));
    let shape = move |uv: Vec2| {
        let point = matrix.transform_point3(if morph { morphed(flat(uv)) } else { flat(uv) });
        if wind { wind_displaced(point, uv.x) } else { point }
    };
    (entity, Box::new(shape))
}

fn reference(shape: &dyn Fn(Vec2) -> Vec3) -> Mesh {
    edited(sheet(), |vertex| {
        let slope = |step: Vec2| shape(vertex.uv[0] + step * 0.01) - shape(vertex.uv[0] - step * 0.01);
        (vertex.position, vertex.normal) =
            (shape(vertex.uv[0]), slope(Vec2::Y).cross(slope(Vec2::X)).normalize());
    })
}

/// Draws a deformed mesh and then a static reference mesh, and asserts that they look alike, and unlike a scene with
/// neither.
#[track_caller]
fn assert_matches_reference(
    scene: &mut Scene,
    (mut entity, shape): Case,
    material: Material,
    draw: fn(&Scene) -> Picture,
) {
    scene.settings.time = TIME;
    let (empty, material) = (draw(scene), scene.assets.add(material));
    let deformed = scene.world.spawn(entity.add(material).build());
    let found = draw(scene);
    assert_eq!(found.report.problems, []);
    scene.world.despawn(deformed).unwrap();
    let rigid = scene.world.spawn((Transform::IDENTITY, scene.assets.add(reference(&shape)), material));
    let expected = draw(scene);
    scene.world.despawn(rigid).unwrap();
    let differing = |other: &Picture| {
        radiances(other).zip(radiances(&expected)).filter(|(a, b)| !a.abs_diff_eq(*b, 0.02)).count()
    };
    let (wrong, covered) = (differing(&found), differing(&empty));
    assert!(covered > 100 && wrong * 50 <= covered, "{wrong} pixels are wrong, of {covered} that it changes");
}

fn cloth() -> Material {
    Material { double_sided: true, ..Material::color(CLOTH) }
}

const DEFORMATIONS: [[bool; 3]; 4] =
    [[true, false, false], [false, true, false], [false, false, true], [true; 3]];

#[test]
fn each_deformation_has_the_analytic_shape_and_normals() {
    for which in DEFORMATIONS {
        let mut scene = stage(BLACK);
        scene.camera = eye([1.0, 4.0, 3.0], [0.0, 1.0, 0.0]);
        let case = case(&mut scene, which, pose());
        assert_matches_reference(&mut scene, case, Material::default(), normals);
    }
}

#[test]
fn the_vertices_that_the_library_gives_are_those_drawn() {
    let mut scene = stage(BLACK);
    let (mut entity, shape) = case(&mut scene, [true; 3], pose());
    let (entity, mut poses, origin) =
        (scene.world.spawn(entity.build()), Poses::default(), Vec3::new(3.0, 20.0, 1.0));
    poses.resolve(&scene.world, origin);
    let found =
        poses.vertex_positions(&scene.world, &scene.assets, scene.world.entity(entity).unwrap(), TIME);
    for (found, vertex) in found.unwrap().into_iter().zip(sheet().vertices()) {
        assert_near(found + origin, shape(vertex.uv[0]), 1e-4);
    }
}

#[test]
fn deformed_meshes_take_decals_and_shadows_and_show_in_mirrors_opaque_or_blended() {
    for material in [cloth(), Material { blended: true, alpha: 0.6, ..cloth() }] {
        let mut scene = busy();
        scene.world.spawn((downward([0.3, 1.2, 0.0], [1.0, 1.0, 2.0]), Decal::color(BLUE)));
        let case = case(&mut scene, [true; 3], pose());
        assert_matches_reference(&mut scene, case, material, draw);
    }
}

#[test]
fn deformed_meshes_out_of_sight_cast_shadows_and_show_in_probes() {
    for observer in ["sun", "lamp", "probe"] {
        let mut scene = stage(Vec3::splat(0.2));
        scene.camera = eye([0.0, 0.3, 0.0], [0.0; 3]).orthographic(6.0);
        (scene.settings.shadow_texels, scene.settings.probes.filter.resolution) = (512, 32);
        scene.settings.probes.bounces = 1;
        if observer == "probe" {
            place(
                &mut scene,
                Mesh::sphere(),
                Material::chrome(),
                Transform::at(0.0, -3.0, 0.0).scaled([5.0; 3]),
            );
            scene.world.spawn((Transform::IDENTITY, Probe::default()));
        } else {
            floor(&mut scene, Material::default(), 20.0);
            let bulb = PointLight { shadows: true, ..PointLight::new(WHITE, 100.0) };
            match observer {
                "sun" => scene.world.spawn((Sun::default(),)),
                _ => scene.world.spawn((Transform::at(0.0, 7.0, 0.0), bulb)),
            };
        }
        let case = case(&mut scene, [true; 3], Transform { position: Vec3::Y * 2.5, ..pose() });
        let fresh = |scene: &Scene| {
            let mut renderer = shared();
            renderer.rebake();
            crate::support::draw_with(&mut renderer, scene, SIZE)
        };
        assert_matches_reference(&mut scene, case, Material { unlit: true, ..cloth() }, fresh);
    }
}

#[test]
fn ssr_hits_deformed_meshes() {
    let mut scene = stage(BLACK);
    (scene.camera, scene.settings.time) = (eye([0.0, 1.5, 6.0], [0.0; 3]), TIME);
    floor(&mut scene, Material::chrome(), 20.0);
    let upright = Transform { rotation: Quat::from_rotation_x(1.5), ..pose() };
    let (mut entity, shape) = case(&mut scene, [true; 3], upright);
    scene.world.spawn(entity.add(scene.assets.add(Material::unlit(CLOTH))).build());
    assert_near(draw(&scene).at(shape(Vec2::splat(0.5)) * Vec3::new(1.0, -1.0, 1.0)), CLOTH, 0.03);
}

#[test]
fn a_mesh_moved_into_view_is_drawn_also_far_from_the_origin() {
    for center in [Vec3::ZERO, Vec3::new(6000.0, 0.0, -4000.0)] {
        let mut scene = stage(BLACK);
        scene.camera.transform.position += center;
        let at = |x, z| Transform { position: center + Vec3::new(x, 0.0, z), ..Transform::IDENTITY };
        let shift = MorphTarget { positions: vec![Vec3::NEG_X; 4], ..Default::default() };
        let quad = Mesh::quad().with_sway(|_| 1.0).unwrap().with_morph_targets(vec![shift]).unwrap();
        let quad = quad.with_influences(vec![Influence::default(); 4]).unwrap();
        let [wind_displaced, morphed, skinned, edited] = [-3.0, -1.0, 1.0, 3.0]
            .map(|z| place(&mut scene, quad.clone(), Material::unlit(RED), at(50.0, z)));
        assert_eq!(radiances(&draw(&scene)).sum::<Vec3>(), BLACK);

        // Three quarters of a swing.
        scene.settings.time = 1001.5;
        add(
            &mut scene,
            wind_displaced,
            Wind { amplitude: 50.0, wavelength: f32::INFINITY, ..Wind::default() },
        );
        add(&mut scene, morphed, MorphWeights(vec![50.0]));
        // A joint that mirrors the mesh leaves its front on top.
        let joint = scene.world.spawn((at(0.0, 1.0).scaled([-1.0, 1.0, 1.0]),));
        add(&mut scene, skinned, Skin::new([(joint, Affine3A::IDENTITY)]));
        let mesh = *scene.world.get::<&Handle<Mesh>>(edited).unwrap();
        *scene.assets.get_mut(mesh).unwrap() = crate::kit::edited(quad, |vertex| vertex.position.x -= 50.0);

        let picture = draw(&scene);
        for (found, point) in radiances(&picture).zip(ground(scene.camera)) {
            let Vec3 { x, z, .. } = point.unwrap() - center;
            let inside = x.abs() < 0.5 && ((z.abs() - 2.0).abs() - 1.0).abs() < 0.5;
            assert_near(found, if inside { RED } else { BLACK }, 1e-3);
        }
    }
}

#[test]
fn instances_in_one_draw_each_have_their_own_phase() {
    let mut scene = stage(BLACK);
    let handles = (
        scene.assets.add(Mesh::quad().with_sway(|_| 1.0).unwrap()),
        scene.assets.add(Material { double_sided: true, ..Material::unlit(RED) }),
    );
    // Across the wind, a quarter of a wave is 0.25 * 4.8 / 0.4 metres.
    let wind = Wind { amplitude: 2.0, wavelength: 4.8, ..Wind::default() };
    for z in [-3.0, 0.0, 3.0] {
        scene.world.spawn((Transform::at(0.0, 0.0, z).scaled([0.3; 3]), handles.0, handles.1, wind));
    }
    let picture = draw(&scene);
    assert_eq!(picture.report.draws, 1);
    for (x, z) in [(2.0, -3.0), (0.0, 0.0), (-2.0, 3.0)] {
        assert_near(picture.at([x, 0.0, z]), RED, 1e-3);
    }
}

#[test]
fn a_morph_turns_the_tangent_that_a_normal_texture_leans_along() {
    let mut scene = stage(BLACK);
    let leaning = blocks(&mut scene, ColorSpace::Linear, 1, &[[255, 128, 255, 255]]);
    let turn = MorphTarget { tangents: vec![Vec3::new(-1.0, 0.0, 1.0); 4], ..Default::default() };
    let quad = edited(Mesh::quad(), |vertex| vertex.tangent = [1.0, 0.0, 0.0, 1.0]);
    let material = Material { normal_texture: Some(leaning), ..Material::default() };
    let quad = place(&mut scene, quad.with_morph_targets(vec![turn]).unwrap(), material, Transform::IDENTITY);
    add(&mut scene, quad, MorphWeights(vec![1.0]));
    assert_near(normals(&scene).at([0.0; 3]) * 2.0 - 1.0, Vec3::new(0.0, 1.0, 1.0).normalize(), 0.02);
}

#[test]
fn a_face_with_hundreds_of_sparse_morph_targets_fits_the_default_limits() {
    // As dense lists these would take 216 MB, and a binding holds 128 MiB.
    let face = Mesh::sheet(159, 149);
    let target = |number: u32| {
        let vertices: Vec<_> = (0..300).map(|step| 90 * number + 5 * step).collect();
        let each =
            |scale: f32| vertices.iter().map(|&vertex| Vec3::Y * scale * (vertex % 7) as f32).collect();
        let offsets = MorphTarget { positions: each(0.02), normals: each(0.1), tangents: each(0.1) };
        SparseMorphTarget { vertices, offsets }
    };
    let weights: Vec<_> = (0..250).map(|number| f32::from(number % 31 == 1)).collect();
    let mut moved = face.vertices().to_vec();
    for SparseMorphTarget { vertices, offsets } in (1..250).step_by(31).map(target) {
        vertices
            .iter()
            .zip(offsets.positions)
            .for_each(|(&vertex, by)| moved[vertex as usize].position += by);
    }
    let reference = Mesh::new(moved, face.indices().into()).unwrap();
    let morphed = face.clone().with_sparse_morph_targets((0..250).map(target).collect()).unwrap();

    let [morphed, reference, rest] = [morphed, reference, face].map(|mesh| {
        let (mut scene, morphs) = (stage(BLUE), !mesh.morph_targets().is_empty());
        scene.camera = eye([0.0, 0.5, 6.0], [0.0; 3]);
        // The three meshes would be simplified differently.
        scene.settings.lod_error = 0.0;
        let material = Material { double_sided: true, ..Material::unlit(RED) };
        let face = place(&mut scene, mesh, material, Transform::IDENTITY.scaled([4.0; 3]));
        if morphs {
            add(&mut scene, face, MorphWeights(weights.clone()));
        }
        radiances(&draw(&scene)).collect::<Vec<_>>()
    });
    let differing = |other: &[Vec3]| morphed.iter().zip(other).filter(|(a, b)| a != b).count();
    assert!(
        differing(&rest) > 200 && differing(&reference) < 10,
        "{} and {}",
        differing(&rest),
        differing(&reference)
    );
}

#[test]
fn each_vertex_follows_its_own_joints() {
    let mut scene = stage(BLACK);
    let strip = Mesh::sheet(2, 1);
    let weights_of = |vertex: &Vertex| [1.0 - vertex.uv[0].x, vertex.uv[0].x.powi(2) * 2.0];
    let influences = strip.vertices().iter().flat_map(|vertex| (0..).zip(weights_of(vertex)));
    let influences = influences.map(|(joint, weight)| Influence { joint, weight }).collect();
    let strip = strip.with_influences(influences).unwrap();
    let joints = [(-4.0, -2.0), (4.0, 2.0)].map(|(x, z)| scene.world.spawn((Transform::at(x, 0.0, z),)));
    let strip = place(&mut scene, strip, Material::unlit(RED), Transform::IDENTITY);
    add(&mut scene, strip, Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY))));
    let picture = draw(&scene);
    for x in [-4.3, -2.0, 0.0, 3.0, 4.3] {
        for (offset, expected) in [(-0.65, BLACK), (-0.35, RED), (0.35, RED), (0.65, BLACK)] {
            assert_near(picture.at([x, 0.0, x * 2.0 / 4.5 + offset]), expected, 1e-3);
        }
    }
}

#[test]
fn morphs_change_vertex_colours_and_coordinates() {
    use specula::ecs::assets::SurfaceOffset;
    let mut scene = stage(BLACK);
    let halves = blocks(&mut scene, ColorSpace::Linear, 2, &[[255; 4], [255, 0, 255, 255]]);
    let fade = SurfaceOffset { color: [-1.0, 0.0, -0.5, 0.0], ..Default::default() };
    let slide = SurfaceOffset { uv: [Vec2::X, Vec2::ZERO], ..Default::default() };
    let mesh = Mesh::quad().with_morph_targets(vec![MorphTarget::default(); 3]).unwrap();
    let mesh = mesh.with_surface_morphs(vec![vec![fade; 4], vec![], vec![slide; 4]]).unwrap();
    let material = Material { color_texture: Some(halves), ..Material::unlit(WHITE) };
    let quad = place(&mut scene, mesh, material, Transform::IDENTITY.scaled([4.0; 3]));
    for (weights, expected) in [([0.0, 1.0, 0.0], WHITE), ([0.5, 1.0, 0.5], Vec3::new(0.5, 0.0, 0.75))] {
        add(&mut scene, quad, MorphWeights(weights.into()));
        assert_near(draw(&scene).at([-1.0, 0.0, 0.0]), expected, 2e-3);
    }
}
