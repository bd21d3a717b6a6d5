//! The vectorised cull against the scalar reference test.

use glam::{Vec3, Vec4};
use hecs::Entity;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use specula_ecs::{
    culling::{Batch, InstructionSet, VisibleSet},
    geometry::{Frustum, Side},
    views::CASCADES,
    *,
};

use crate::{
    random_worlds::{Cloud, Numbered, scatter},
    support::*,
};

/// How far outside a view the cull may keep an entity, in metres.
const SLACK: f32 = 0.01;
/// Enough rows for more than one job.
const JOB: usize = 16_384;

fn check_kind<K: Numbered>(context: &CullContext<'_>, entities: &[Entity]) {
    let mut visible = VisibleSet::<K>::default();
    visible.cull(context);
    for (index, view) in context.views.iter().enumerate() {
        let mut times = vec![0; entities.len()];
        listed(&visible, index).iter().filter_map(K::number).for_each(|number| times[number] += 1);
        let wider = View { frustum: Frustum(view.frustum.0.map(|plane| plane + Vec4::W * SLACK)), ..*view };
        for (&entity, times) in entities.iter().zip(times) {
            let drawn = |view| verdict::<K>(context, view, entity) == Some(Verdict::Drawn);
            // A box may be too flat to invert, which the reference test does not check.
            let reported = || visible.problems().contains(&Problem { entity, fault: Fault::FlatBox });
            let right = match times {
                0 => !drawn(view) || reported(),
                1 => drawn(&wider),
                _ => false,
            };
            assert!(right, "{} {entity:?} is listed {times} times in {:?}", K::NAME, view.kind);
        }
    }
}

fn check(scene: &Scene, views: &[View], entities: &[Entity]) {
    let mut poses = Poses::default();
    poses.resolve(&scene.world, scene.camera.transform.position);
    let context = CullContext { world: &scene.world, assets: &scene.assets, poses: &poses, views };
    check_kind::<Handle<Mesh>>(&context, entities);
    check_kind::<Decal>(&context, entities);
    check_kind::<Paint>(&context, entities);
    check_kind::<Reflective>(&context, entities);
    check_kind::<Cloud>(&context, entities);
}

fn camera(random: &mut Random, center: Vec3) -> Camera {
    let camera = Camera { transform: random.pose(center, 5.0).scaled(Vec3::ONE), ..Camera::default() };
    let projection = Projection::Perspective { fov: random.between(0.5, 2.8) };
    match random.below(3) {
        0 => Camera { projection, ..camera },
        1 => Camera { projection, near: 1.0, far: 25.0, ..camera },
        _ => Camera { far: 25.0, ..camera.orthographic(random.between(5.0, 40.0)) },
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_cull_matches_the_reference_test(
        seed: u64,
        sizes in vec(select(&[1, 15, 16, 17, 63, 64, 65, 129]), 1..7),
        distance in select(&[0.0, 3e3, 1e5]),
        more_views in select(&[0, 0, 0, 70]),
    ) {
        let (mut scene, mut random, center) = (Scene::new(), Random(seed), Vec3::new(1.0, 0.1, -0.7) * distance);
        scene.camera = camera(&mut random, center);
        let entities = scatter(&mut scene, &mut random, center, &sizes);
        let frame = scene.extract();
        prop_assert!(frame.mirrors_in(0).count() > 0 && frame.cascades().count() == CASCADES);
        let more = (0..more_views).map(|_| View::of_camera(&camera(&mut random, center), SIZE, frame.origin()));
        check(&scene, &frame.views.iter().copied().chain(more).collect::<Vec<_>>(), &entities);
    }
}

#[test]
fn no_row_is_lost_between_jobs() {
    // The two mirrors are meshes too, so that kind has two more rows than the others.
    for sizes in [[JOB - 2, 0, 0], [JOB / 2, JOB / 2, 1], [JOB + 1, 63, JOB - 17]] {
        let mut scene = Scene::new();
        let entities = scatter(&mut scene, &mut Random(2), Vec3::ZERO, &sizes);
        let views = scene.extract().views;
        check(&scene, &[views[0], views[views.len() - 1]], &entities);
    }
}

#[test]
fn rounding_drops_no_box_that_grazes_a_plane() {
    let (mut scene, mut random) = (Scene::new(), Random(3));
    scene.camera = Camera { transform: Transform::IDENTITY.rotated(random.rotation()), ..scene.camera };
    let entities = scatter(&mut scene, &mut random, Vec3::ZERO, &[3000; 3]);
    let view = View::of_camera(&scene.camera, SIZE, Vec3::ZERO);
    for pose in scene.world.query::<&mut Transform>().with::<&Decal>().without::<&Parent>().iter() {
        let (plane, affine) = (view.frustum.0[random.below(5)], pose.to_affine());
        let distances = Aabb::UNIT.corners().map(|at| plane.dot(affine.transform_point3(at).extend(1.0)));
        pose.position -= plane.truncate() * distances.into_iter().fold(f32::MIN, f32::max);
    }
    check(&scene, &[view], &entities);
}

#[test]
fn the_reference_test_names_the_plane_and_keeps_a_box_around_the_view() {
    let camera = Camera { far: 100.0, ..Scene::new().camera };
    let frustum = View::of_camera(&camera, SIZE, Vec3::ZERO).frustum;
    let ahead = Transform::at(0.0, 0.0, -10.0);
    for (pose, side) in [
        (Transform::at(-12.1, 0.0, -10.0), Some(Side::Left)),
        (Transform::at(-11.9, 0.0, -10.0), None),
        (Transform::at(12.1, 0.0, -10.0), Some(Side::Right)),
        (Transform::at(0.0, -12.1, -10.0), Some(Side::Bottom)),
        (Transform::at(0.0, 12.1, -10.0), Some(Side::Top)),
        (Transform::at(0.0, 0.0, 1.0), Some(Side::Near)),
        (Transform::at(0.0, 0.0, -101.1), Some(Side::Far)),
        (ahead.scaled([500.0, 0.1, 0.1]), None),
        (ahead.scaled([500.0; 3]), None),
    ] {
        assert_eq!(frustum.rejects(&Aabb::UNIT, &pose.to_affine()), side, "{pose:?}");
    }
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let mut scene = Scene::new();
    // Enough rows for each pool to divide them differently.
    scatter(&mut scene, &mut Random(4), Vec3::ZERO, &[3 * JOB; 3]);
    let [one, two, many] = [1, 2, 16].map(|threads| on_threads(threads, || scene.extract()));
    let pages = [&one, &two, &many].map(|frame| frame.visible::<Decal>().pages().count());
    assert!(pages[0] < pages[1] && pages[1] < pages[2], "{pages:?}");
    assert!(contents(&one) == contents(&two) && contents(&one) == contents(&many));
}

#[test]
fn the_bounding_sphere_of_a_lights_shadow_maps_loses_no_caster() {
    let mut scene = Scene::new();
    let entities = scatter(&mut scene, &mut Random(6), Vec3::ZERO, &[700; 3]);
    let light = PointLight { range: Some(6.0), ..PointLight::default() };
    scene.world.spawn((Transform::at(2.0, 1.0, -5.0), light));
    scene.world.spawn((Transform::at(-3.0, 0.0, -8.0), light.spot(0.0, 0.2)));
    scene.world.spawn((Transform::at(0.0, 4.0, -9.0), light.spot(0.0, 1.1)));
    let maps: Vec<_> = scene.extract().punctual_shadows().map(|(_, &view, _)| view).collect();
    assert_eq!(maps.len(), 8);
    check(&scene, &maps, &entities);
}

#[test]
fn every_instruction_set_gives_the_same_records_and_lists() {
    let mut scene = Scene::new();
    scatter(&mut scene, &mut Random(8), Vec3::ZERO, &[2500; 3]);
    let views = scene.extract().views;
    let results = InstructionSet::available().map(|set| {
        let (mut poses, mut visible) =
            (Poses::with_instruction_set(set), VisibleSet::<Handle<Mesh>>::default());
        poses.resolve(&scene.world, Vec3::ZERO);
        visible.cull(&CullContext {
            world: &scene.world,
            assets: &scene.assets,
            poses: &poses,
            views: &views,
        });
        (set.name(), (0..views.len()).map(|view| listed(&visible, view)).collect::<Vec<_>>())
    });
    let results: Vec<_> = results.collect();
    assert!(results[0].1[0].len() > 100);
    results.iter().for_each(|(name, lists)| assert!(*lists == results[0].1, "{name}"));
}

/// Checks the first view's batches and the errors against a sort of the meshes, which must all be in view.
fn check_batches(scene: &Scene, frame: &Frame) {
    let (mut expected, mut faults) = (Vec::new(), Vec::new());
    for (entity, pose, &mesh, &material) in
        &mut scene.world.query::<(Entity, &Transform, &Handle<Mesh>, &Handle<Material>)>()
    {
        let batch = (pose.scale.element_product() < 0.0, Some(material.slot()), mesh.slot());
        match (scene.assets.get(mesh), scene.assets.get(material)) {
            (None, _) => faults.push((entity, Fault::NoSuchMesh)),
            (_, None) => faults.push((entity, Fault::NoSuchMaterial)),
            _ => expected.push((batch, pose.to_affine())),
        }
    }
    expected.sort_by_key(|&(batch, _)| batch);
    let batches = frame.visible::<Handle<Mesh>>().batches(0).iter();
    let keys = batches.flat_map(|Batch { key, instances }| {
        instances.clone().map(|_| (key.flipped(), key.material(), key.mesh()))
    });
    assert!(keys.zip(meshes(frame, 0)).eq(expected));
    assert_eq!(problems(frame), faults);
}

#[test]
fn a_kept_frame_has_the_right_records_and_batches_as_assets_come_and_go() {
    let (mut scene, mut random, mut frame) = (Scene::new(), Random(7), Frame::default());
    let meshes = [(); 40].map(|()| scene.assets.add(Mesh::cube()));
    let materials = [(); 300].map(|()| scene.assets.add(Material::default()));
    for _ in 0..3000 {
        // The meshes have from one material up to some dozens, whose slots collide in the batch cache.
        let mesh = random.below(40);
        let material = materials[random.below(mesh + 1) * 8 % 300];
        scene.world.spawn((random.pose(Vec3::NEG_Z * 50.0, 10.0), meshes[mesh], material));
    }
    let changes: [&dyn Fn(&mut Scene); 4] = [
        &|_| {},
        &|scene| assert!(scene.assets.remove(materials[8]).is_some()),
        &|scene| assert!(scene.assets.remove(meshes[5]).is_some()),
        &|scene| {
            let (mesh, material) = (scene.assets.add(Mesh::quad()), scene.assets.add(Material::default()));
            assert_eq!((mesh.slot(), material.slot()), (meshes[5].slot(), materials[8].slot()));
            scene.world.spawn((Transform::at(0.0, 0.0, -5.0), mesh, material));
        },
    ];
    for change in changes {
        change(&mut scene);
        // The second frame finds the batch numbers cached.
        for _ in 0..2 {
            scene.extract_into(&mut frame);
            check_batches(&scene, &frame);
        }
    }
    assert!(frame.problems().count() > 100);
}
