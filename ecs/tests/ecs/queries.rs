//! Ray casts and overlap queries, against known values and against a test of every triangle.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Affine3A, Quat, Vec2, Vec3};
use hecs::Entity;
use specula_ecs::{geometry::CwBvh, *};

use crate::support::*;

fn cast(scene: &Scene, ray: Ray) -> Option<RayHit> {
    cast_among(scene, ray, QueryFilter::default())
}

fn cast_among(scene: &Scene, ray: Ray, filter: impl Into<QueryFilter>) -> Option<RayHit> {
    SceneBvh::default().query(&scene.world, &scene.assets, 0.0).cast_among(ray, filter, |_| true)
}

fn down(x: f32, z: f32) -> Ray {
    Ray::new([x, 10.0, z], -Vec3::Y)
}

#[test]
fn a_hit_has_the_values_of_its_point() {
    let mut scene = Scene::new();
    let parent = scene.world.spawn((Transform::at(0.0, 2.0, 0.0).scaled([4.0; 3]),));
    let quad = scene.world.spawn((Transform::at(1.0, 0.0, 0.0), Parent(parent), scene.quad));
    let hit = cast(&scene, Ray::new([5.0, 10.0, -1.5], [0.0, -7.0, 0.0])).unwrap();
    assert_eq!((hit.entity, hit.instance, hit.joint, hit.front, hit.distance), (quad, None, None, true, 8.0));
    assert_near(hit.position, [5.0, 2.0, -1.5]);
    assert_eq!([hit.normal, hit.face_normal], [Vec3::Y; 2]);
    assert!(hit.uv[0].abs_diff_eq(Vec2::new(0.75, 0.125), 1e-6));
    let mesh = Mesh::quad();
    let corners = mesh.triangles()[hit.triangle].map(|index| mesh.vertex(index as usize).position);
    let local = glam::Mat3::from_cols(corners[0], corners[1], corners[2]) * hit.barycentrics;
    assert_near(local, [0.25, 0.0, -0.375]);
    assert_near(hit.bind_from_world.transform_point3(hit.position), local);

    assert_eq!(cast(&scene, Ray::between([5.0, 10.0, 0.0], [5.0, 2.1, 0.0])), None);
    for bad in [Vec3::ZERO, Vec3::NAN] {
        assert_eq!(cast(&scene, Ray::new([5.0, 10.0, 0.0], bad)), None);
    }
}

#[test]
fn normals_are_those_of_a_stretched_or_mirrored_surface() {
    let mut scene = Scene::new();
    let sphere = scene.assets.add(Mesh::sphere());
    scene.world.spawn((Transform::IDENTITY.scaled([-4.0, 2.0, 2.0]), sphere));
    let hit = cast(&scene, down(1.0, 0.0)).unwrap();
    let height = 0.75f32.sqrt();
    assert!(hit.front && (hit.position.y - height).abs() < 3e-3);
    assert!(hit.normal.abs_diff_eq(Vec3::new(0.25, height, 0.0).normalize(), 3e-3));
    assert!(hit.face_normal.dot(hit.normal) > 0.99);
}

#[test]
fn back_faces_hidden_entities_and_other_layers_are_hit_only_on_request() {
    let mut scene = Scene::new();
    let group = scene.world.spawn((Transform::IDENTITY,));
    let quad = scene.world.spawn((Transform::IDENTITY, Parent(group), scene.quad, Layers(4)));
    let (all, up) = (QueryFilter::default(), Ray::new(-Vec3::Y, Vec3::Y));
    assert_eq!(cast(&scene, up), None);
    let back = cast_among(&scene, up, QueryFilter { back_faces: true, ..all }).unwrap();
    assert_eq!((back.front, back.normal, back.face_normal), (false, -Vec3::Y, -Vec3::Y));
    let two_sided = scene.assets.add(Material { double_sided: true, ..Material::default() });
    scene.world.insert_one(quad, two_sided).unwrap();
    assert_eq!(cast(&scene, up), Some(back));

    assert!(cast_among(&scene, up, Layers(3)).is_none() && cast_among(&scene, up, Layers(6)).is_some());
    let mut bvh = SceneBvh::default();
    assert_eq!(
        bvh.query(&scene.world, &scene.assets, 0.0).cast_among(up, all, |entity| entity != quad),
        None
    );
    scene.world.insert_one(group, Hidden).unwrap();
    assert_eq!(cast(&scene, up), None);
    assert_eq!(cast_among(&scene, up, QueryFilter { hidden: true, ..all }), Some(back));
}

#[test]
fn rays_pass_through_what_a_tint_has_faded_out() {
    let mut scene = Scene::new();
    let floor = scene.world.spawn((Transform::IDENTITY, scene.quad));
    let (group, above) = (scene.world.spawn((Transform::IDENTITY,)), Transform::at(0.0, 1.0, 0.0));
    let ghost = scene.world.spawn((above, Parent(group), scene.quad));
    for (own, inherited, expected) in [(0.1, 0.1, ghost), (0.0, 1.0, floor), (1.0, -0.2, floor)] {
        scene.world.insert_one(ghost, Tint::opacity(own)).unwrap();
        scene.world.insert_one(group, Tint::opacity(inherited)).unwrap();
        assert_eq!(cast(&scene, down(0.1, 0.2)).unwrap().entity, expected, "{own}, {inherited}");
    }
    // A finished matrix cuts an entity off from its parent's tint.
    scene.world.insert_one(ghost, WorldTransform(above.to_affine())).unwrap();
    assert_eq!(cast(&scene, down(0.1, 0.2)).unwrap().entity, ghost);
}

#[test]
fn rays_pass_through_the_holes_of_a_cut_out() {
    let mut scene = Scene::new();
    let image = Image::new(2, 1, ColorSpace::Srgb, vec![9, 9, 9, 40, 9, 9, 9, 255]).unwrap();
    let color_texture = Some(scene.assets.add(image).into());
    let leaf = scene.assets.add(Material { alpha_cutoff: Some(0.5), color_texture, ..Material::default() });
    scene.world.spawn((Transform::IDENTITY, scene.quad, leaf));
    assert!(cast(&scene, down(-0.25, 0.0)).is_none() && cast(&scene, down(0.25, 0.0)).is_some());
}

#[test]
fn a_mesh_that_is_scaled_flat_or_huge_is_hit() {
    for scale in [[8.0, 0.0, 8.0], [1e5, 1.0, 1e5], [1e5; 3]] {
        let mut scene = Scene::new();
        scene.world.spawn((Transform::IDENTITY.scaled(scale), scene.quad));
        let hit = cast(&scene, Ray::new([1.0, 0.01, 2.0], -Vec3::Y)).unwrap();
        assert!((hit.distance - 0.01).abs() < 1e-6 && hit.normal == Vec3::Y, "{scale:?}: {hit:?}");
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let mut scene = Scene::new();
    let (mesh, pose) = (Mesh::uv_sphere(24, 12), Random(3).pose(Vec3::ZERO, 5.0));
    let corners: Vec<_> =
        mesh.iter_vertices().map(|vertex| pose.to_affine().transform_point3(vertex.position)).collect();
    scene.world.spawn((pose, scene.assets.add(mesh)));
    let (mut bvh, filter) = (SceneBvh::default(), QueryFilter { back_faces: true, ..QueryFilter::default() });
    let query = bvh.query(&scene.world, &scene.assets, 0.0);
    for pair in corners.windows(2) {
        for target in [pair[0], pair[0].midpoint(pair[1])] {
            assert!(
                query.cast_among(Ray::new(pose.position, target - pose.position), filter, |_| true).is_some()
            );
        }
    }
}

/// A strip from x = -0.5 to 0.5 whose ends follow two joints, with a morph target that lifts it by 1.
pub fn limb(scene: &mut Scene, cells: u32) -> (Entity, [Entity; 2]) {
    let mesh = Mesh::sheet(cells, 1);
    let weights = |vertex: Vertex| {
        [(0, 0.5 - vertex.position.x), (1, 0.5 + vertex.position.x)]
            .map(|(joint, weight)| Influence { joint, weight })
    };
    let influences = mesh.iter_vertices().flat_map(weights).collect();
    let lift = MorphTarget { positions: vec![Vec3::Y; mesh.vertex_count()], ..MorphTarget::default() };
    let mesh = mesh.with_influences(influences).unwrap().with_morph_targets(vec![lift]).unwrap();
    let joints = [(); 2].map(|()| scene.world.spawn((Transform::IDENTITY,)));
    let skin = Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY)));
    // The entity's own pose has no effect.
    (
        scene.world.spawn((
            Transform::at(50.0, 0.0, 0.0),
            scene.assets.add(mesh),
            skin,
            MorphWeights(vec![0.0]),
        )),
        joints,
    )
}

#[test]
fn a_deformed_mesh_is_hit_as_it_is_posed() {
    let mut scene = Scene::new();
    let (limb, joints) = limb(&mut scene, 8);
    scene.world.get::<&mut MorphWeights>(limb).unwrap().0[0] = 2.0;
    for mirrored in [1.0, -1.0] {
        // Morphed up to y = 2, and then turned to face -X at x = -2.
        let turned =
            Transform::IDENTITY.rotated(Quat::from_rotation_z(FRAC_PI_2)).scaled([1.0, 1.0, mirrored]);
        joints.iter().for_each(|&joint| scene.world.insert_one(joint, turned).unwrap());
        assert_eq!(cast(&scene, down(0.1, 0.0)), None);
        for (along, joint) in [(-0.2, joints[0]), (0.3, joints[1])] {
            let hit = cast(&scene, Ray::new([-5.0, along, 0.0], Vec3::X)).unwrap();
            assert_eq!((hit.entity, hit.joint), (limb, Some(joint)));
            assert_near(hit.position, [-2.0, along, 0.0]);
            assert_near(hit.normal, -Vec3::X);
            assert!(hit.uv[0].abs_diff_eq(Vec2::new(0.5 + along, 0.5), 1e-5));
            assert_near(
                hit.bind_from_world.transform_point3(hit.position + Vec3::Y),
                [along + 1.0, 0.0, 0.0],
            );
        }
    }
}

#[test]
fn wind_bends_a_mesh_by_the_time_given() {
    let mut scene = Scene::new();
    let flag = scene.assets.add(Mesh::quad().with_sway(|_| 1.0).unwrap());
    let wind = Wind { direction: Vec3::Y, amplitude: 0.5, wavelength: f32::INFINITY, ..Wind::default() };
    scene.world.spawn((Transform::IDENTITY, flag, wind));
    let mut bvh = SceneBvh::default();
    for (time, height) in [(Some(0.5), 0.5), (Some(1.5), -0.5), (None, 0.0)] {
        let hit = bvh.query(&scene.world, &scene.assets, time).cast(down(0.1, 0.2)).unwrap();
        assert_near(hit.position, [0.1, height, 0.2]);
    }
}

#[test]
fn an_edited_mesh_gets_a_new_bvh() {
    let (mut scene, mut bvh) = (Scene::new(), SceneBvh::default());
    scene.world.spawn((Transform::IDENTITY, scene.quad));
    scene.assets.add(Mesh::sphere());
    assert!(bvh.query(&scene.world, &scene.assets, 0.0).cast(down(0.0, 0.0)).is_some());
    let built =
        |assets: &Assets| assets.all::<Mesh>().iter().filter(|(_, mesh)| mesh.built_bvh().is_some()).count();
    assert_eq!(built(&scene.assets), 1);
    scene.assets.build_bvhs();
    assert_eq!(built(&scene.assets), 3);

    let quad = scene.assets.get_mut(scene.quad).unwrap();
    let shifted = |vertex: Vertex| Vertex { position: vertex.position + Vec3::X * 3.0, ..vertex };
    quad.write_vertices(0, &Vec::from_iter(quad.iter_vertices().map(shifted))).unwrap();
    let query = bvh.query(&scene.world, &scene.assets, 0.0);
    assert!(query.cast(down(0.0, 0.0)).is_none() && query.cast(down(3.0, 0.0)).is_some());
}

#[test]
fn each_level_of_detail_has_a_bvh_of_its_own_triangles_which_can_be_refitted() {
    let mesh = Mesh::uv_sphere(24, 12);
    let shifted = Vec::from_iter(mesh.iter_vertices().map(|vertex| vertex.position + Vec3::X * 9.0));
    assert!(mesh.lod_count() > 1);
    for level in 0..mesh.lod_count() {
        let mut primitives = mesh.lod_bvh(level).primitives().to_vec();
        primitives.sort_unstable();
        assert!(primitives.into_iter().eq(0..mesh.lod_indices(level).len() as u32 / 3));
        let [root, moved] = [mesh.lod_bvh(level).nodes()[0], mesh.lod_bvh_at(level, &shifted).nodes()[0]];
        assert!(moved.p.abs_diff_eq(root.p + Vec3::X * 9.0, 1e-3));
    }
}

#[test]
#[should_panic = "borrowed"]
fn nothing_can_move_while_a_query_lives() {
    let (mut scene, mut bvh) = (Scene::new(), SceneBvh::default());
    let cube = scene.cube((Transform::IDENTITY,));
    let _query = bvh.query(&scene.world, &scene.assets, 0.0);
    scene.world.get::<&mut Transform>(cube).unwrap().position.x = 5.0;
}

/// The nearest crossing of any triangle, by the Moller-Trumbore test in double precision.
fn nearest_by_brute_force(scene: &Scene, ray: Ray) -> Option<(Entity, Option<usize>, f64)> {
    let mut meshes = Vec::new();
    for entity in scene.world.iter() {
        let (id, pose) = (entity.entity(), world_pose(&scene.world, entity.entity()).unwrap());
        meshes.extend(entity.get::<&Handle<Mesh>>().map(|mesh| (id, None, pose, *mesh)));
        if let Some(set) = entity.get::<&Instances>() {
            meshes.extend(
                set.iter().enumerate().map(|(n, (local, mesh, _))| (id, Some(n), pose * local, mesh)),
            );
        }
    }
    let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3().normalize());
    let crossings = meshes.into_iter().flat_map(|(entity, instance, pose, mesh)| {
        let mesh = scene.assets.get(mesh).unwrap();
        mesh.triangles().iter().filter_map(move |triangle| {
            let [a, b, c] =
                triangle.map(|index| pose.transform_point3(mesh.vertex(index as usize).position).as_dvec3());
            let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
            let [u, v, distance] =
                [p.dot(origin - a), q.dot(direction), q.dot(c - a)].map(|x| x / p.dot(b - a));
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then_some((entity, instance, distance))
        })
    });
    crossings.min_by(|a, b| a.2.total_cmp(&b.2))
}

#[test]
fn one_bvh_follows_a_changing_world() {
    let (mut scene, mut random, mut bvh) = (Scene::new(), Random(1), SceneBvh::default());
    let mut cubes: Vec<_> = (0..60).map(|_| scene.cube((random.pose(Vec3::ZERO, 5.0),))).collect();
    let rock = scene.assets.add(Mesh::uv_sphere(5, 3));
    let set = Instances::new((0..40).map(|_| (random.pose(Vec3::ZERO, 3.0), rock, scene.chrome))).unwrap();
    let group = scene.world.spawn((random.pose(Vec3::ZERO, 1.0), set));
    let (filter, mut hits) = (QueryFilter { back_faces: true, ..QueryFilter::default() }, [0; 2]);
    for round in 0..30 {
        let (chosen, pose) = (random.below(cubes.len()), random.pose(Vec3::ZERO, 5.0));
        match round % 5 {
            0 => scene.world.insert_one(cubes[chosen], pose).unwrap(),
            1 => scene.world.despawn(cubes.swap_remove(chosen)).unwrap(),
            2 => cubes.push(scene.cube((pose, Parent(group)))),
            3 => scene.world.insert_one(cubes[chosen], rock).unwrap(),
            _ => scene.world.insert_one(group, random.pose(Vec3::ZERO, 1.0)).unwrap(),
        }
        let query = bvh.query(&scene.world, &scene.assets, 0.0);
        for target in [pose.position, random.vector(4.0), random.vector(4.0), Vec3::ZERO] {
            let origin = random.vector(6.0);
            let ray = Ray::new(origin, target - origin);
            let (found, expected) =
                (query.cast_among(ray, filter, |_| true), nearest_by_brute_force(&scene, ray));
            assert_eq!(found.map(|hit| (hit.entity, hit.instance)), expected.map(|hit| (hit.0, hit.1)));
            if let Some((found, (.., distance))) = found.zip(expected) {
                assert!((f64::from(found.distance) - distance).abs() < 1e-3);
                hits[usize::from(found.instance.is_some())] += 1;
            }
        }
        assert_eq!(query.in_sphere(Vec3::ZERO, 1e3, filter).len(), cubes.len() + 1);
    }
    assert!(hits[0] > 30 && hits[1] > 5, "{hits:?}");
}

#[test]
fn equal_and_evenly_spaced_boxes_make_shallow_trees() {
    for spacing in [0.0, 2.0] {
        let offset = |number: u32| Aabb::point(Vec3::X * spacing * number as f32);
        for build in [CwBvh::new as fn(Vec<_>) -> _, CwBvh::of_instances] {
            let bvh = build((0..5000).map(|number| (number, Aabb::UNIT.expanded(offset(number)))).collect());
            let mut depths = vec![1; bvh.nodes().len()];
            for (index, node) in bvh.nodes().iter().enumerate() {
                let depth = depths[index] + 1;
                depths[node.child_base_idx as usize..][..node.imask.count_ones() as usize].fill(depth);
            }
            assert!(depths.iter().all(|&depth| depth < 16), "{:?}", depths.iter().max());
        }
    }
}

#[test]
fn volumes_list_the_entities_whose_oriented_boxes_they_touch() {
    let mut scene = Scene::new();
    let slanted = Transform::at(0.0, 0.0, -10.0).rotated(Quat::from_rotation_z(FRAC_PI_4));
    let beam = scene.cube((slanted.scaled([20.0, 1.0, 1.0]), Layers(2)));
    let posts = [-8.0, 8.0].map(|x| (Transform::at(x, 0.0, 0.0), scene.cube, scene.chrome));
    let fence = scene.world.spawn((Transform::at(0.0, 0.0, 10.0), Instances::new(posts).unwrap()));
    scene.cube((slanted, Hidden));
    let (mut bvh, all) = (SceneBvh::default(), QueryFilter::default());
    let query = bvh.query(&scene.world, &scene.assets, 0.0);

    // The beam's side is 3 * sqrt(2) - 0.5 = 3.74 from here, though its world-aligned box holds the point.
    let beside = Transform::at(3.0, -3.0, -10.0);
    assert_eq!(query.in_sphere(beside.position, 3.7, all), []);
    assert_eq!(query.in_sphere(beside.position, 3.8, all), [beam]);
    assert_eq!(query.in_box(beside.scaled([2.6; 3]), all), []);
    assert_eq!(query.in_box(beside.scaled([2.7; 3]), all), [beam]);
    assert_eq!(query.in_box(beside.scaled([3.7; 3]).rotated(slanted.rotation), all), []);
    assert_eq!(query.in_sphere([0.0, 0.0, 10.0], 7.4, all), []);
    assert_eq!(query.in_sphere([0.0, 0.0, 10.0], 7.6, all), [fence]);
    assert_eq!(query.in_sphere(Vec3::ZERO, 99.0, Layers(1)), [fence]);

    let behind = Camera::looking_at([8.0, 0.0, 5.0], [8.0, 0.0, 10.0]).unwrap();
    assert_eq!(query.in_frustum(&scene.camera.frustum(1.0), all), [beam]);
    assert_eq!(query.in_frustum(&behind.frustum(1.0), all), [fence]);
    assert_eq!(query.in_frustum(&Camera { far: 4.0, ..behind }.frustum(1.0), all), []);
}

#[test]
fn a_camera_s_ray_goes_through_its_pixel_from_the_near_plane_to_the_far() {
    let camera = Camera { far: 30.0, ..Camera::looking_at([1.0, 2.0, 3.0], [4.0, 0.0, 0.0]).unwrap() };
    let mut off_center = camera.clip_from_view(1.5);
    off_center.z_axis.x = 0.3;
    let custom = Camera { projection: Projection::Custom(off_center), ..camera };
    for camera in [camera, camera.orthographic(5.0), custom] {
        let clip_from_world = View::of_camera(&camera, [400, 200].into(), Vec3::ZERO).clip_from_world();
        let ray = camera.ray([400, 200], [300.0, 25.0]);
        assert_near(clip_from_world.project_point3(ray.origin), [0.5, 0.75, 1.0]);
        assert_near(clip_from_world.project_point3(ray.origin + ray.direction * ray.reach), [0.5, 0.75, 0.0]);
    }
}

#[test]
fn a_billboard_faces_each_ray() {
    let (mut scene, mut bvh) = (Scene::new(), SceneBvh::default());
    scene.world.spawn((Transform::IDENTITY.scaled([2.0, 1.0, 4.0]), scene.quad, Billboard::UPRIGHT));
    let query = bvh.query(&scene.world, &scene.assets, 0.0);
    for toward in [Vec3::X, Vec3::NEG_Z] {
        let hit = query.cast(Ray::new(Vec3::Y * 1.5 - toward * 5.0, toward)).unwrap();
        assert_near(hit.position, Vec3::Y * 1.5);
        assert_near(hit.normal, -toward);
        assert!(hit.uv[0].abs_diff_eq(Vec2::new(0.5, 0.125), 1e-5));
    }
}
