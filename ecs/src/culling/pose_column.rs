//! An archetype's poses, read a block at a time, whichever component or stage they come from.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Affine3A, Vec3A};
use hecs::Archetype;

use super::{
    pose_rows::PoseRow,
    row_set::{BLOCK, RowList},
    spheres::Spheres,
};
use crate::{
    components::{Transform, WorldTransform},
    error::Fault,
    geometry::{Aabb, Pose},
    poses::{DeformedMesh, Flags, Poses},
    simd::{ColumnAddress, GROUP, Prefetcher, for_each_group, lane_count, vector_starts},
};

/// The poses of a block's visible rows, packed in row order.
#[repr(C, align(64))]
pub(super) struct VisiblePoses {
    pub poses: [Pose; BLOCK],
    /// Has its sign bit set for a pose that reverses the winding order, and not finite for one that may not be finite.
    pub determinants: [f32; BLOCK],
    /// Whether all of `determinants` are finite.
    pub finite: bool,
}

impl Default for VisiblePoses {
    fn default() -> Self {
        Self { poses: [Pose::zeroed(); BLOCK], determinants: [0.0; BLOCK], finite: true }
    }
}

/// A column of poses. It is a trait object, so that its kernels are compiled once for all kinds of component.
pub(super) trait PoseColumn {
    /// Whether rows have bounds of their own, in place of their components'.
    fn has_bounds(&self) -> bool;

    /// The flags of some rows, or nothing if the rows have no parents.
    fn flags(&self, rows: Range<usize>) -> &[Flags];

    /// Moves a block's spheres from object space to the frame's, and prefetches `components` meanwhile.
    fn place_spheres(
        &self,
        block: Range<usize>,
        scaled: bool,
        spheres: &mut Spheres,
        components: Prefetcher,
        prefetcher: &mut Prefetcher,
    );

    /// Computes the poses of some rows of a block, and prefetches the same rows of `next_read`.
    fn gather(
        &self,
        block: Range<usize>,
        rows: &RowList,
        visible: &mut VisiblePoses,
        next_read: ColumnAddress,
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
        scaled: bool,
        spheres: &mut Spheres,
        components: Prefetcher,
        prefetcher: &mut Prefetcher,
    ) {
        dispatch!(self.level, simd => {
                    // Copies stay in registers.
                    let (rows, origin, scaled) = (self.rows, self.origin, scaled);
                    let (mut ahead, mut components) = (*prefetcher, components);
                    ahead.follow(rows, block.end..rows.len().min(block.end + 2 * BLOCK));
                    spheres.groups = block.len().div_ceil(GROUP);
                    for_each_group(&rows[block.clone()], #[inline(always)] |index, group| {
                        ahead.fetch_lines(4);
        components.fetch_lines(2);
                        for start in vector_starts(simd) {
                            let vector = P::spheres(simd, |lane| &group[start + lane], origin);
                            spheres.place(simd, index, start, vector, scaled);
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
        next_read: ColumnAddress,
        prefetcher: &mut Prefetcher,
    ) {
        dispatch!(self.level, simd => {
            let (lanes, origin, next_read) = (lane_count(simd), self.origin, next_read);
            let (poses, mut ahead, mut finite) = (&self.rows[block.clone()], *prefetcher, true);
            let outputs =
                visible.poses.chunks_exact_mut(lanes).zip(visible.determinants.chunks_exact_mut(lanes));
            for ((rows, row), (poses, determinants)) in rows.vectors(simd, poses).zip(outputs) {
                ahead.fetch_lines(lanes / 2);
                rows.iter().for_each(|&row| next_read.prefetch(row.into()));
                let vector = P::store_poses(simd, row, origin, poses);
                finite &= vector.is_finite().all_true();
                // Adding zero removes the sign of a zero.
                (vector + 0.0).store_slice(determinants);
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
