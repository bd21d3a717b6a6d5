//! Transform propagation: one thread's pass over a run of children, in row order.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec3A;
use hecs::{Entity, World};

use super::{child_rows::ChildRows, flags::Flags, roots::Roots, transform_lanes::store_matrices};
use crate::{
    components::{Parent, Transform},
    geometry::Pose,
    simd::{GROUP, for_each_group, prefetch_rows, vector_starts},
};

/// The inputs for the children of one archetype.
pub(super) struct Propagation<'a> {
    pub world: &'a World,
    pub roots: &'a Roots<'a>,
    pub rows: &'a ChildRows,
    /// The results of all earlier archetypes.
    pub earlier: (&'a [Pose], &'a [Flags]),
    pub parents: &'a [Parent],
    pub transforms: Option<&'a [Transform]>,
    /// The archetype's own markers.
    pub flags: Flags,
}

/// The results for consecutive rows of one archetype.
pub(super) struct Run<'a> {
    /// The first row, counted within the archetype.
    pub first: usize,
    pub poses: &'a mut [Pose],
    pub flags: &'a mut [Flags],
    /// The row of each pending child's parent.
    pub parent_rows: &'a mut [u32],
}

impl Propagation<'_> {
    /// Resolves each child whose parent is a root, or is resolved in an earlier archetype or earlier in
    /// the run. The others become [`Flags::PENDING`], and lie in the returned range of rows.
    #[inline(always)]
    pub fn resolve<S: Simd>(
        &self,
        simd: S,
        Run { first, poses, flags, parent_rows }: Run<'_>,
    ) -> Range<usize> {
        let (start, flags) = (self.earlier.0.len() + first, &mut flags[..poses.len()]);
        let mut pending = start..start;
        let mut locals = [Pose::IDENTITY; GROUP];
        // Siblings tend to be neighbours, so the last parent is kept.
        let (mut parent, mut parent_pose, mut parent_flags) = (Entity::DANGLING, Pose::NAN, Flags::ORPHAN);
        let mut parent_row = 0;
        for (group, parents) in self.parents[first..][..poses.len()].chunks(GROUP).enumerate() {
            self.local_matrices(simd, first + group * GROUP, &mut locals);
            for ((index, &Parent(next)), local) in (group * GROUP..).zip(parents).zip(&locals) {
                if next != parent {
                    parent = next;
                    (parent_pose, parent_flags) = match self.rows.of_entity(parent) {
                        None => self.roots.get(parent).unwrap_or((Pose::NAN, Flags::ORPHAN)),
                        Some(_) if !self.world.contains(parent) => (Pose::NAN, Flags::ORPHAN),
                        Some(row) => {
                            parent_row = row;
                            match row.wrapping_sub(start) {
                                within if within < index => (poses[within], flags[within]),
                                _ if row < self.earlier.0.len() => (self.earlier.0[row], self.earlier.1[row]),
                                _ => (Pose::NAN, Flags::PENDING),
                            }
                        }
                    };
                }
                if parent_flags.intersects(Flags::PENDING) {
                    std::hint::cold_path();
                    (poses[index], flags[index]) = (*local, self.flags | Flags::PENDING);
                    parent_rows[index] = parent_row as u32;
                    pending =
                        if pending.is_empty() { start + index } else { pending.start }..start + index + 1;
                } else {
                    (poses[index], flags[index]) =
                        (parent_pose.compose(simd, local), self.flags | parent_flags);
                }
            }
        }
        pending
    }

    /// The local matrices of the group of rows from `first`. Children with no transform keep the identity.
    #[inline(always)]
    fn local_matrices<S: Simd>(&self, simd: S, first: usize, locals: &mut [Pose; GROUP]) {
        let Some(transforms) = self.transforms else { return };
        prefetch_rows(transforms, first + 4 * GROUP, GROUP);
        for_each_group(
            &transforms[first..transforms.len().min(first + GROUP)],
            #[inline(always)]
            |_, group| {
                for start in vector_starts(simd) {
                    store_matrices(simd, |lane| &group[start + lane], Vec3A::ZERO, &mut locals[start..]);
                }
            },
        );
    }
}
