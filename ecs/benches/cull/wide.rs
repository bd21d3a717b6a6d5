//! Worlds that are large in one way each. These time all of [`Frame::extract`].

use std::{
    collections::VecDeque,
    f32::consts::TAU,
    time::{Duration, Instant},
};

use glam::{Affine3A, Quat, Vec3};
use hecs::{Entity, EntityBuilder, World};
use specula_ecs::{
    bench::{Layout, Random, Workload, camera, cube},
    *,
};

type Build = fn(&mut Scene, usize);

/// Each world's name, its size, and its builder.
pub const WORLDS: [(&str, usize, Build); 16] = [
    ("entities with nothing to draw", 1_000_000, |scene, count| {
        scene.world.spawn_batch(Layout::Uniform.poses(count).map(|pose| (pose,))).for_each(drop);
    }),
    ("meshes under a sun", 1_000_000, |scene, count| {
        scene.boxes(count);
        scene.world.spawn((Sun::default(),));
    }),
    ("cubes", 1_000_000, Scene::boxes),
    ("spheres with levels of detail", 1_000_000, |scene, count| {
        scene.mesh = scene.assets.add(Mesh::sphere());
        scene.boxes(count);
    }),
    ("archetypes of 2000", 500, archetypes),
    ("children of one root", 1_000_000, |scene, count| hierarchy(scene, count, |_| None)),
    ("nodes of 4-ary trees", 1_000_000, |scene, count| {
        hierarchy(scene, count, |node| (node % 1365).checked_sub(1).map(|rank| node - 1 - rank + rank / 4));
    }),
    ("links of one chain", 1_000_000, |scene, count| hierarchy(scene, count, |node| node.checked_sub(1))),
    ("meshes and materials, 100 entities each", 10_000, distinct_meshes),
    ("spawns and despawns in 1M", 10_000, |scene, count| {
        scene.boxes(1_000_000);
        scene.churn = count;
    }),
    ("mirrors, 100k meshes", 64, mirrors),
    ("lights, 100k meshes", 5000, |scene, count| lights(scene, count, false)),
    ("lights with shadows, 100k meshes", 100, |scene, count| lights(scene, count, true)),
    ("characters of 64 joints", 1000, characters),
    ("translucent meshes", 100_000, |scene, count| {
        let glass = scene.assets.add(Material { alpha: 0.5, blended: true, ..Material::default() });
        Workload { entities: count, ..Workload::default() }.spawn_meshes(
            &mut scene.world,
            scene.mesh,
            &[glass],
        );
    }),
    ("reflective boxes", 10_000, |scene, count| {
        let boxes = Layout::Uniform.poses(count).map(|pose| (pose, Reflective::default()));
        scene.world.spawn_batch(boxes).for_each(drop);
    }),
];

pub struct Scene {
    world: World,
    assets: Assets,
    settings: Settings,
    mesh: Handle<Mesh>,
    materials: [Handle<Material>; 16],
    /// The number of entities, oldest first, that are replaced before each frame.
    churn: usize,
}

pub fn time(build: Build, count: usize) -> Vec<Duration> {
    let mut assets = Assets::default();
    let (mesh, materials) = (assets.add(cube()), [(); 16].map(|()| assets.add(Material::default())));
    let mut scene =
        Scene { world: World::new(), assets, settings: Settings::default(), mesh, materials, churn: 0 };
    build(&mut scene, count);
    let Scene { mut world, assets, settings, churn, .. } = scene;
    let mut by_age: VecDeque<_> = world.iter().map(|entity| entity.entity()).collect();
    let mut frame = Frame::default();
    let time = |number| {
        for _ in 0..churn {
            let old = by_age.pop_front().expect("there are more entities than are replaced");
            let parts: (Transform, Handle<Mesh>, Handle<Material>) =
                world.remove(old).expect("all are meshes");
            world.despawn(old).expect("it is alive");
            by_age.push_back(world.spawn(parts));
        }
        let start = Instant::now();
        frame
            .extract(&world, &assets, &camera(number), [1920, 1080].into(), &settings)
            .expect("the camera is valid");
        assert_eq!(frame.problems().next(), None);
        start.elapsed()
    };
    rayon::scope(|_| (0..40).map(time).collect())
}

impl Scene {
    fn boxes(&mut self, entities: usize) {
        Workload { entities, ..Workload::default() }.spawn_meshes(
            &mut self.world,
            self.mesh,
            &self.materials,
        );
    }
}

fn archetypes(scene: &mut Scene, count: usize) {
    struct Tag<const BIT: usize>;
    for (index, pose) in Layout::Uniform.poses(2000 * count).enumerate() {
        let mut parts = EntityBuilder::new();
        parts.add_bundle((pose, scene.mesh, scene.materials[index % 16]));
        macro_rules! tag {
            ($($bit:literal)*) => { $(if (index / 2000) >> $bit & 1 == 1 { parts.add(Tag::<$bit>); })* };
        }
        tag!(0 1 2 3 4 5 6 7 8);
        scene.world.spawn(parts.build());
    }
}

/// Each node's parent is an earlier node or the root. Its world position is that of a box in the flat world.
fn hierarchy(scene: &mut Scene, count: usize, parent_of: fn(usize) -> Option<usize>) {
    let root = (scene.world.spawn((Transform::IDENTITY,)), Vec3::ZERO);
    let mut nodes: Vec<(Entity, Vec3)> = Vec::new();
    for (index, Transform { position, .. }) in Layout::Uniform.poses(count).enumerate() {
        let (parent, from) = parent_of(index).map_or(root, |parent| nodes[parent]);
        let pose = Transform { position: position - from, ..Transform::IDENTITY };
        let parts = (pose, Parent(parent), scene.mesh, scene.materials[index % 16]);
        nodes.push((scene.world.spawn(parts), position));
    }
}

fn distinct_meshes(scene: &mut Scene, count: usize) {
    let pairs: Vec<_> =
        (0..count).map(|_| (scene.assets.add(cube()), scene.assets.add(Material::default()))).collect();
    let mut random = Random(2);
    for pose in Layout::Uniform.poses(100 * count) {
        let (mesh, material) = pairs[random.between(0.0, count as f32) as usize % count];
        scene.world.spawn((pose, mesh, material));
    }
}

/// A wall of mirrors, each turned a little, so that none shares a view.
fn mirrors(scene: &mut Scene, count: usize) {
    scene.boxes(100_000);
    let (quad, chrome) = (scene.assets.add(Mesh::quad()), scene.assets.add(Material::chrome()));
    for index in 0..count {
        let rotation = Quat::from_rotation_y(0.01 * index as f32) * Quat::from_rotation_x(TAU / 4.0);
        let pose = Transform::at((index % 8) as f32 - 6.0, (index / 8) as f32 - 3.5, -10.0).rotated(rotation);
        scene.world.spawn((pose.scaled([0.9; 3]), quad, chrome, Mirror::default()));
    }
}

/// Point lights, all in view. With shadows, each has up to six views.
fn lights(scene: &mut Scene, count: usize, shadows: bool) {
    scene.boxes(100_000);
    scene.settings.lamp_shadows.lamps = count as u32;
    let mut random = Random(2);
    for _ in 0..count {
        let position = random.vector(-50.0, 50.0) + Vec3::new(-60.0, 0.0, -200.0);
        let light = PointLight { range: Some(30.0), shadows, ..PointLight::default() };
        scene.world.spawn((Transform { position, ..Transform::IDENTITY }, light));
    }
}

/// Skinned characters, all in view, each with limbs of 8 joints.
fn characters(scene: &mut Scene, count: usize) {
    let influence = |index: usize| Influence { joint: (index % 64) as u16, weight: 1.0 };
    let body = cube().with_influences((0..4 * cube().vertices().len()).map(influence).collect());
    let (body, mut random) = (scene.assets.add(body.expect("each vertex has four")), Random(2));
    for _ in 0..count {
        let position = random.vector(-50.0, 50.0) + Vec3::new(-60.0, 0.0, -200.0);
        let root = scene.world.spawn((Transform { position, ..Transform::IDENTITY },));
        let mut last = root;
        let joints = (0..64).map(|joint| {
            let parent = Parent(if joint % 8 == 0 { root } else { last });
            last = scene.world.spawn((Transform::at(0.0, 0.1, 0.0).rotated(random.rotation()), parent));
            (last, Affine3A::IDENTITY)
        });
        let skin = Skin::new(joints);
        scene.world.spawn((Transform::IDENTITY, Parent(root), body, skin));
    }
}
