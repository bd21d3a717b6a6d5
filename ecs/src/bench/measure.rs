//! Times a [`Workload`], and checks its results against the reference test.

use std::{
    collections::HashSet,
    hint::black_box,
    time::{Duration, Instant},
};

use bytemuck::Pod;
use glam::{Affine3A, Vec3};
use hecs::World;
use rayon::prelude::*;

use super::{
    layout::turned_view,
    scalar::ScalarCull,
    workload::{Path, Subject, Workload, WorkloadError},
};
use crate::{
    assets::{Assets, Handle, Mesh},
    components::{Decal, Instances, Paint, Parent, Reflective, Transform},
    culling::{CullContext, VisibleSet},
    geometry::{Aabb, Pose},
    poses::Poses,
    records::Kind,
    views::View,
};

/// The times and counts of a [`Workload`].
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The time of each frame, from the world to the finished records and lists of every view.
    pub times: Vec<Duration>,
    /// The number of instances in all views, in the first frame.
    pub visible: usize,
    /// The number that [`Frustum::rejects`](crate::geometry::Frustum::rejects) keeps and a view does not list, in the first and the last frame.
    pub missed: usize,
}

const WARM_UP_FRAMES: u32 = 4;

impl Workload {
    /// Builds the world and times its frames, on the current rayon pool.
    pub fn run(&self) -> Result<Outcome, WorkloadError> {
        self.validate()?;
        let (world, assets) = self.build();
        Ok(match self.subject {
            Subject::Mesh => self.measure::<Handle<Mesh>>(world, &assets),
            Subject::Decal => self.measure::<Decal>(world, &assets),
            Subject::Paint => self.measure::<Paint>(world, &assets),
            Subject::Reflective => self.measure::<Reflective>(world, &assets),
        })
    }

    /// A lower bound on the time of a cull of these entities: one read of as many [`Transform`]s, on the current pool.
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

    fn measure<K: Kind>(&self, mut world: World, assets: &Assets) -> Outcome {
        let (mut visible, mut scalar) = (VisibleSet::<K>::default(), ScalarCull::<K>::new());
        let mut poses = Poses::with_instruction_set(self.instruction_set);
        let (mut views, mut outcome) = (Vec::new(), Outcome::default());
        let last = WARM_UP_FRAMES.saturating_add(self.frames);
        for frame in 0..=last {
            Self::step(&mut world, frame);
            let start = Instant::now();
            views.clear();
            views.extend((0..self.views).map(|index| turned_view(frame + 60 * index)));
            poses.resolve(&world, Vec3::ZERO);
            let context = CullContext { world: &world, assets, poses: &poses, views: &views };
            match self.path {
                Path::Scalar => scalar.cull(&context),
                _ => visible.cull(&context),
            }
            outcome.times.extend((frame > WARM_UP_FRAMES).then(|| start.elapsed()));

            if frame == 0 || frame == last {
                let (listed, missed) = audit(&world, &views, &|view| match self.path {
                    Path::Scalar => scalar.listed(view).map(pose_in).collect(),
                    _ => visible
                        .instances(view)
                        .iter()
                        .map(|&number| pose_in(visible.record(number)))
                        .collect(),
                });
                outcome.missed += missed;
                outcome.visible += if frame == 0 { listed } else { 0 };
            }
        }
        outcome
    }
}

/// Each built-in record starts with its pose.
fn pose_in(record: &impl Pod) -> Pose {
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(record)[..size_of::<Pose>()])
}

/// The number of poses that the views list, and of the boxes that the reference test keeps and they do not.
fn audit(world: &World, views: &[View], listed: &(dyn Fn(usize) -> Vec<Pose> + Sync)) -> (usize, usize) {
    // Adding zero removes the sign of a zero.
    let bits = |pose: Pose| pose.0.map(|row| (row + 0.0).to_array().map(f32::to_bits));
    let of_view = |(index, view): (usize, &View)| {
        let listed = listed(index);
        let distinct: HashSet<_> = listed.iter().copied().map(bits).collect();
        let mut entities = world.query::<(&Transform, Option<&Parent>)>().without::<&Instances>();
        let mut sets = world.query::<&Instances>();
        let instances = sets.iter().flat_map(Instances::iter).map(|(pose, ..)| pose);
        let poses =
            entities.iter().map(|(local, parent)| world_matrix(world, local, parent)).chain(instances);
        let kept = poses.filter(|pose| view.frustum.rejects(&Aabb::UNIT, pose).is_none());
        (listed.len(), kept.filter(|pose| !distinct.contains(&bits(pose.into()))).count())
    };
    views.par_iter().enumerate().map(of_view).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
}

/// Walks up the hierarchy, independently of [`Poses`].
fn world_matrix(world: &World, local: &Transform, parent: Option<&Parent>) -> Affine3A {
    let Some(&Parent(parent)) = parent else { return local.to_affine() };
    let mut query = world.query_one::<(&Transform, Option<&Parent>)>(parent);
    let (above, grandparent) = query.get().expect("every parent is a box");
    world_matrix(world, above, grandparent) * local.to_affine()
}
