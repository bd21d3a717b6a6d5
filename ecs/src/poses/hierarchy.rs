//! Resolves [`Parent`] links into poses relative to the frame's origin.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use glam::{Affine3A, Vec3};
use hecs::{Archetype, Entity, EntityRef, World};
use rayon::prelude::*;

use super::{
    child_rows::ChildRows,
    flags::Flags,
    propagation::{Propagation, Run},
    roots::{RootQuery, relative_to, root_pose},
};
use crate::{
    components::{Parent, Transform, WorldTransform},
    error::Fault,
    geometry::Pose,
    simd::InstructionSet,
};

/// An entity's pose and visibility, with its ancestors' applied.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// The pose relative to [`Poses::origin`](crate::Poses::origin).
    pub pose: Affine3A,
    pub(crate) flags: Flags,
}

impl Placed {
    /// Whether the entity or an ancestor is [`Hidden`](crate::Hidden).
    pub fn is_hidden(&self) -> bool {
        self.flags.intersects(Flags::HIDDEN)
    }

    fn new(pose: Affine3A, flags: Flags) -> Result<Self, Fault> {
        flags.check()?;
        pose.is_finite().then_some(Self { pose, flags }).ok_or(Fault::NotFinite)
    }
}

/// The resolved poses of all children. It takes time linear in them, and none for other entities.
#[derive(Default)]
pub(crate) struct Hierarchy {
    pub origin: Vec3,
    rows: ChildRows,
    /// For each row. The pose is local while the row is pending, and NaN if it has an error.
    poses: Vec<Pose>,
    flags: Vec<Flags>,
    /// For each pending row, that of its parent.
    parent_rows: Vec<u32>,
    /// For each run, a range that holds its pending rows.
    pending: Vec<Range<usize>>,
    /// The pending rows between a child and its nearest resolved ancestor.
    stack: Vec<(usize, Flags, Pose)>,
    roots: RootQuery,
}

/// A child whose parent is in another run must wait for a serial pass, so runs are few and long.
const MIN_RUN: usize = 4096;

impl Hierarchy {
    pub fn resolve(&mut self, world: &World, origin: Vec3, InstructionSet { level, .. }: InstructionSet) {
        self.origin = origin;
        self.rows.update(world);
        self.poses.resize(self.rows.len(), Pose::NAN);
        self.flags.resize(self.rows.len(), Flags::NONE);
        self.parent_rows.resize(self.rows.len(), 0);
        if self.poses.is_empty() {
            return;
        }
        self.pending.clear();
        self.roots.with(world, origin, |roots| {
            for (index, archetype) in ChildRows::archetypes(world) {
                let Some(rows) = self.rows.of_archetype(index, archetype) else { continue };
                let (earlier_poses, poses) = self.poses[..rows.end].split_at_mut(rows.start);
                let (earlier_flags, flags) = self.flags[..rows.end].split_at_mut(rows.start);
                let (parents, transforms) = (archetype.get::<&Parent>(), archetype.get::<&Transform>());
                let propagation = Propagation {
                    roots,
                    rows: &self.rows,
                    earlier: (earlier_poses, earlier_flags),
                    parents: parents.as_deref().unwrap_or_default(),
                    transforms: transforms.as_deref(),
                    flags: Flags::of_archetype(archetype),
                };
                let size = rows.len().div_ceil(2 * rayon::current_num_threads()).max(MIN_RUN);
                let parent_rows = self.parent_rows[rows].par_chunks_mut(size);
                let runs =
                    (poses.par_chunks_mut(size), flags.par_chunks_mut(size), parent_rows).into_par_iter();
                self.pending.par_extend(runs.enumerate().map(|(run, (poses, flags, parent_rows))| {
                    let run = Run { first: run * size, poses, flags, parent_rows };
                    dispatch!(level, simd => propagation.resolve(simd, run))
                }));
            }
        });
        dispatch!(level, simd => for run in 0..self.pending.len() {
            for row in self.pending[run].clone() {
                self.resolve_pending(simd, row);
            }
        });
    }

    pub fn place(&self, entity: EntityRef<'_>) -> Result<Placed, Fault> {
        let matrix = entity.get::<&WorldTransform>();
        if matrix.is_none() && entity.has::<Parent>() {
            let row = self.rows.of_entity(entity.entity()).ok_or(Fault::NoSuchParent)?;
            return Placed::new(self.poses[row].into(), self.flags[row]);
        }
        let pose = root_pose(matrix.as_deref(), entity.get::<&Transform>().as_deref());
        Placed::new(
            relative_to(pose.ok_or(Fault::NoTransform)?, self.origin.into()),
            Flags::of_entity(entity),
        )
    }

    /// The pose of [`place`](Self::place), found faster for a child, as most joints are.
    #[inline]
    pub fn pose_of(&self, world: &World, entity: Entity) -> Option<Affine3A> {
        match self.rows.of_entity(entity).filter(|_| world.contains(entity)) {
            Some(row) => self.flags[row].check().ok().map(|()| self.poses[row].into()),
            None => Some(self.place(world.entity(entity).ok()?).ok()?.pose),
        }
    }

    /// Overwrites the resolved pose of a child.
    pub fn set_pose(&mut self, child: Entity, pose: &Affine3A) {
        if let Some(row) = self.rows.of_entity(child) {
            self.poses[row] = pose.into();
        }
    }

    /// The poses and flags of the world's `index`th archetype, if it has parents.
    pub fn children(&self, index: usize, archetype: &Archetype) -> Option<(&[Pose], &[Flags])> {
        self.rows.of_archetype(index, archetype).map(|rows| (&self.poses[rows.clone()], &self.flags[rows]))
    }

    /// Lends `work` a [`place`](Self::place) for the rows of the world's `index`th archetype.
    pub fn with_rows(
        &self,
        index: usize,
        archetype: &Archetype,
        work: impl FnOnce(&(dyn Fn(usize) -> Result<Placed, Fault> + Sync)),
    ) {
        let (matrices, transforms) = (archetype.get::<&WorldTransform>(), archetype.get::<&Transform>());
        let (matrices, transforms) = (matrices.as_deref(), transforms.as_deref());
        let (children, flags) = (self.children(index, archetype), Flags::of_archetype(archetype));
        work(&|row| match children {
            Some((poses, flags)) => Placed::new(poses[row].into(), flags[row]),
            None => {
                let pose = root_pose(matrices.map(|all| &all[row]), transforms.map(|all| &all[row]));
                Placed::new(relative_to(pose.ok_or(Fault::NoTransform)?, self.origin.into()), flags)
            }
        });
    }

    /// Climbs from a row to its nearest resolved ancestor, and resolves each row on the way back.
    #[inline(always)]
    fn resolve_pending<S: Simd>(&mut self, simd: S, mut row: usize) {
        while self.flags[row].intersects(Flags::PENDING) {
            self.stack.push((row, self.flags[row].without(Flags::PENDING), self.poses[row]));
            // Only a cycle comes back to this row before it is overwritten below.
            (self.poses[row], self.flags[row]) = (Pose::NAN, Flags::CYCLE);
            row = self.parent_rows[row] as usize;
        }
        while let Some((child, flags, local)) = self.stack.pop() {
            (self.poses[child], self.flags[child]) =
                (self.poses[row].compose(simd, &local), flags | self.flags[row]);
            row = child;
        }
    }
}
