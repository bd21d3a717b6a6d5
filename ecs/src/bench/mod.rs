//! The workloads of `specula bench cull` and of this crate's own benchmarks.

mod layout;
mod random;
mod scalar;

use std::{
    collections::HashSet,
    hint::black_box,
    time::{Duration, Instant},
};

use glam::Vec3;
use hecs::{DynamicBundle, World};
pub use layout::{Layout, camera, cube};
pub use random::Random;
use rayon::prelude::*;
use scalar::ScalarSweep;

use crate::{
    Aabb, Assets, Decal, Handle, Instances, Kind, Material, Mesh, Paint, Pose, Poses, Reflective, Stage,
    Sweep, Transform, View,
};

/// Boxes, and views that stand among them and turn by a degree a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workload {
    /// How many boxes.
    pub entities: usize,
    /// What they are.
    pub subject: Subject,
    /// Where they are.
    pub layout: Layout,
    /// The share of them that move in every frame, outside the timed part.
    pub moving: f64,
    /// Each is 60 degrees on from the last.
    pub views: u32,
    /// What culls them.
    pub path: Path,
    /// How many are timed.
    pub frames: u32,
}

/// The component that is culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the components' names")]
pub enum Subject {
    Mesh,
    Decal,
    Paint,
    Reflective,
}

impl Subject {
    /// Each of them.
    pub const ALL: [Self; 4] = [Self::Mesh, Self::Decal, Self::Paint, Self::Reflective];
}

/// A way to cull.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// A plain loop over entities, on all threads. No frame is drawn so; it is here to compare with.
    Scalar,
    /// A [`Sweep`] of entities.
    Vector,
    /// A [`Sweep`] of one [`Instances`]. What moves, or is no mesh, stays an entity.
    Static,
}

impl Path {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Vector, Self::Static];
}

/// What a [`Workload`] took and found.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Of each frame, from the world to the finished records of every view.
    pub times: Vec<Duration>,
    /// Over all views, in the first frame.
    pub visible: usize,
    /// What [`Frustum::rejects`](crate::Frustum::rejects) keeps and a view does not list, in the first and the last frame.
    pub missed: usize,
}

struct Moving;

const WARM_UP: u32 = 4;
const RISE: f32 = 0.05;

impl Default for Workload {
    fn default() -> Self {
        Self {
            entities: 1_000_000,
            subject: Subject::Mesh,
            layout: Layout::Uniform,
            moving: 0.0,
            views: 1,
            path: Path::Vector,
            frames: 360,
        }
    }
}

impl Workload {
    /// Builds the world and times its frames, on the current rayon pool.
    pub fn run(&self) -> Outcome {
        let (mut world, mut assets) = (World::new(), Assets::default());
        match self.subject {
            Subject::Mesh => {
                let cube = assets.add(cube());
                let materials: [_; 16] = std::array::from_fn(|_| assets.add(Material::default()));
                self.spawn_meshes(&mut world, cube, &materials);
                self.measure::<Handle<Mesh>>(world, &assets)
            }
            Subject::Decal => self.measure_boxes(Decal::default()),
            Subject::Paint => self.measure_boxes(Paint::default()),
            Subject::Reflective => self.measure_boxes(Reflective::default()),
        }
    }

    /// The least that a cull of these entities can take: one read of as many [`Transform`]s, on the current pool.
    pub fn floor(&self) -> Duration {
        let poses: Vec<_> = self.layout.poses(self.entities).collect();
        let read = |page: &[Transform]| page.iter().fold(0, |bits, pose| bits ^ pose.position.x.to_bits());
        let mut times = [(); 31].map(|()| {
            let start = Instant::now();
            black_box(black_box(&poses).par_chunks(16_384).map(read).reduce(|| 0, |a, b| a ^ b));
            start.elapsed()
        });
        *times.select_nth_unstable(15).1
    }

    /// Spawns the boxes as meshes that take the materials in turn.
    pub fn spawn_meshes(&self, world: &mut World, cube: Handle<Mesh>, materials: &[Handle<Material>]) {
        let material = |index: usize| materials[index % materials.len()];
        let boxes = || self.layout.poses(self.entities).enumerate();
        let is_entity = |&(index, _): &(usize, Transform)| self.path != Path::Static || self.moves(index);
        for (index, pose) in boxes().filter(is_entity) {
            self.spawn(world, index, (pose, cube, material(index)));
        }
        if self.path == Path::Static {
            let still =
                boxes().filter(|pair| !is_entity(pair)).map(|(index, pose)| (pose, cube, material(index)));
            world.spawn((Transform::IDENTITY, Instances::new(still).expect("layouts are finite")));
        }
    }

    /// Moves the movers up and down on alternate frames.
    pub fn step(world: &mut World, frame: u32) {
        let rise = if frame % 2 == 1 { RISE } else { -RISE };
        for archetype in world.archetypes().filter(|archetype| frame > 0 && archetype.has::<Moving>()) {
            if let Some(mut poses) = archetype.get::<&mut Transform>() {
                poses.par_iter_mut().with_min_len(4096).for_each(|pose| pose.position.y += rise);
            }
        }
    }

    fn moves(&self, index: usize) -> bool {
        let movers = |count: usize| (count as f64 * self.moving).floor();
        movers(index + 1) > movers(index)
    }

    fn spawn(&self, world: &mut World, index: usize, components: impl DynamicBundle) {
        let entity = world.spawn(components);
        if self.moves(index) {
            world.insert_one(entity, Moving).expect("it was just spawned");
        }
    }

    fn measure_boxes<K: Kind + Copy>(&self, component: K) -> Outcome {
        let mut world = World::new();
        for (index, pose) in self.layout.poses(self.entities).enumerate() {
            self.spawn(&mut world, index, (pose, component));
        }
        self.measure::<K>(world, &Assets::default())
    }

    fn measure<K: Kind>(&self, mut world: World, assets: &Assets) -> Outcome {
        let (mut sweep, mut scalar) = (Sweep::<K>::default(), ScalarSweep::<K>::new());
        let (mut poses, mut views, mut outcome) = (Poses::default(), Vec::new(), Outcome::default());
        let last = WARM_UP.saturating_add(self.frames);
        for frame in 0..=last {
            Self::step(&mut world, frame);
            let start = Instant::now();
            views.clear();
            views.extend((0..self.views).map(|index| layout::view(frame + 60 * index)));
            poses.resolve(&world, Vec3::ZERO);
            let stage = Stage { world: &world, assets, poses: &poses, views: &views };
            if self.path == Path::Scalar {
                scalar.run(&stage)
            } else {
                sweep.run(&stage)
            }
            outcome.times.extend((frame > WARM_UP).then(|| start.elapsed()));

            let audit = |(index, view): (usize, &View)| {
                let listed: Vec<_> = match self.path {
                    Path::Scalar => scalar.listed(index).collect(),
                    _ => sweep.instances(index).iter().map(|&number| sweep.record(number)).collect(),
                };
                (listed.len(), count_missed(&world, view, &listed))
            };
            if frame == 0 || frame == last {
                let (visible, missed): (Vec<_>, Vec<_>) = views.par_iter().enumerate().map(audit).unzip();
                outcome.missed += missed.iter().sum::<usize>();
                outcome.visible += if frame == 0 { visible.iter().sum() } else { 0 };
            }
        }
        outcome
    }
}

/// The boxes that the oracle keeps, and whose pose is in none of the records. Each record starts with its pose.
fn count_missed<R: bytemuck::Pod>(world: &World, view: &View, records: &[&R]) -> usize {
    // Adding zero takes the sign off a zero.
    let bits = |pose: Pose| pose.0.map(|row| (row + 0.0).to_array().map(f32::to_bits));
    let pose_of =
        |record: &&R| bytemuck::pod_read_unaligned(&bytemuck::bytes_of(*record)[..size_of::<Pose>()]);
    let listed: HashSet<_> = records.iter().map(pose_of).map(bits).collect();
    let (mut entities, mut sets) =
        (world.query::<&Transform>().without::<&Instances>(), world.query::<&Instances>());
    let instances = sets.iter().flat_map(Instances::iter).map(|(pose, ..)| pose);
    let poses = entities.iter().map(Transform::to_affine).chain(instances);
    let kept = poses.filter(|pose| view.frustum.rejects(&Aabb::UNIT, pose).is_none());
    kept.filter(|pose| !listed.contains(&bits(pose.into()))).count()
}
