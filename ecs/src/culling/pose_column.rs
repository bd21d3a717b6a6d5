//! An archetype's poses, read a block at a time, whichever component or stage they come from.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Affine3A, Vec3A};
use hecs::Archetype;

use super::{
    pose_rows::PoseRow,
    row_set::{BLOCK, GROUPS, RowList},
    spheres::Spheres,
};
use crate::{
    components::{Transform, WorldTransform},
    error::Fault,
    geometry::{Aabb, Pose},
    poses::{DeformedMesh, Flags, Poses},
    simd::{GROUP, Prefetcher, for_each_group, store_lanes, vector_starts},
};

/// The poses of a block's visible rows, packed in row order.
#[repr(C, align(64))]
pub(super) struct VisiblePoses {
    pub poses: [Pose; BLOCK],
    /// Negative for a pose that reverses the winding order, and not finite for one that may not be finite.
    pub determinants: [[f32; GROUP]; GROUPS],
    /// Whether all of `determinants` are finite.
    pub finite: bool,
}

impl Default for VisiblePoses {
    fn default() -> Self {
        Self { poses: [Pose::zeroed(); BLOCK], determinants: Default::default(), finite: true }
    }
}

/// A column of poses. It is a trait object, so that its kernels are compiled once for all kinds of component.
pub(super) trait PoseColumn {
    /// Whether rows have bounds of their own, in place of their components'.
    fn has_bounds(&self) -> bool;

    /// The flags of some rows, or nothing if the rows have no parents.
    fn flags(&self, rows: Range<usize>) -> &[Flags];

    /// Moves a block's spheres from object space to the frame's, and prefetches up to the row `end`.
    fn place_spheres(
        &self,
        block: Range<usize>,
        end: usize,
        scaled: bool,
        spheres: &mut Spheres,
        prefetcher: &mut Prefetcher,
    );

    /// Computes the poses of some rows of a block.
    fn gather(
        &self,
        block: Range<usize>,
        rows: &RowList,
        visible: &mut VisiblePoses,
        prefetcher: &mut Prefetcher,
    );

    /// One row's validated pose, and its own world-aligned bounds if it has any.
    fn get(&self, row: usize) -> Result<(Affine3A, Option<Aabb>), Fault>;
}

/// Lends `work` the poses of the world's `index`th archetype. `None` if it has none.
///
/// `deformed` takes the place of the archetype's own poses.
pub(super) fn with_pose_column(
    poses: &Poses,
    (index, archetype): (usize, &Archetype),
    deformed: Option<&[DeformedMesh]>,
    work: impl FnOnce(&dyn PoseColumn),
) -> Option<()> {
    let children = poses.hierarchy.children(index, archetype);
    let flags = children.map_or(&[][..], |(_, flags)| flags);
    if let Some(rows) = deformed {
        work(&Column::new(rows, flags, poses));
    } else if let Some((rows, _)) = children {
        work(&Column::new(rows, flags, poses));
    } else if let Some(rows) = archetype.get::<&WorldTransform>() {
        work(&Column::new(&rows, flags, poses));
    } else {
        work(&Column::new(&archetype.get::<&Transform>()?, flags, poses));
    }
    Some(())
}

/// The prefetcher stays at least this many rows ahead of the sphere kernel, and at most a block more.
const MIN_ROWS_AHEAD: usize = 64;

struct Column<'a, P> {
    rows: &'a [P],
    flags: &'a [Flags],
    origin: Vec3A,
    level: Level,
}

impl<'a, P> Column<'a, P> {
    fn new(rows: &'a [P], flags: &'a [Flags], poses: &Poses) -> Self {
        Self { rows, flags, origin: poses.origin().into(), level: poses.instruction_set.level }
    }
}

impl<P: PoseRow> PoseColumn for Column<'_, P> {
    fn has_bounds(&self) -> bool {
        P::HAS_BOUNDS
    }

    fn flags(&self, rows: Range<usize>) -> &[Flags] {
        self.flags.get(rows).unwrap_or_default()
    }

    fn place_spheres(
        &self,
        block: Range<usize>,
        end: usize,
        scaled: bool,
        spheres: &mut Spheres,
        prefetcher: &mut Prefetcher,
    ) {
        dispatch!(self.level, simd => {
            // Copies stay in registers.
            let (rows, origin, mut ahead) = (self.rows, self.origin, *prefetcher);
            ahead.follow(rows, block.start..end.min(block.start + 2 * BLOCK));
            let weight = f32::from(scaled);
            let target = rows.as_ptr().wrapping_add(block.start + MIN_ROWS_AHEAD);
            spheres.groups = block.len().div_ceil(GROUP);
            for_each_group(&rows[block.clone()], #[inline(always)] |index, group| {
                ahead.catch_up(target.wrapping_add(index * GROUP));
                for start in vector_starts(simd) {
                    let [x, y, z, scale] = P::spheres(simd, |lane| &group[start + lane], origin);
                    spheres.place(simd, index, start, [x, y, z, scale.mul_add(weight, 1.0 - weight)]);
                }
            });
            *prefetcher = ahead;
        });
    }

    fn gather(
        &self,
        block: Range<usize>,
        rows: &RowList,
        visible: &mut VisiblePoses,
        prefetcher: &mut Prefetcher,
    ) {
        dispatch!(self.level, simd => {
            let (origin, mut ahead, mut finite) = (self.origin, *prefetcher, true);
            let outputs = visible.poses.as_chunks_mut::<GROUP>().0.iter_mut().zip(&mut visible.determinants);
            for (row, (poses, determinants)) in rows.groups(&self.rows[block]).zip(outputs) {
                ahead.advance(12);
                for start in vector_starts(simd) {
                    let vector = P::store_poses(simd, |lane| row(start + lane), origin, &mut poses[start..]);
                    finite &= vector.is_finite().all_true();
                    store_lanes(simd, vector, determinants, start);
                }
            }
            (*prefetcher, visible.finite) = (ahead, finite);
        });
    }

    fn get(&self, row: usize) -> Result<(Affine3A, Option<Aabb>), Fault> {
        self.flags.get(row).map_or(Ok(()), |flags| flags.check())?;
        let pose @ Pose([x, y, z]) = self.rows[row].pose(self.origin)?;
        // One test in place of three, since a sum is finite only if its terms are.
        (x + y + z).is_finite().then(|| (pose.into(), self.rows[row].world_bounds())).ok_or(Fault::NotFinite)
    }
}
