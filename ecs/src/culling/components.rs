//! The stages of the cull that read the culled component, in their general form.

use std::ops::Range;

use fearless_simd::dispatch;

use super::{
    batch_table::BatchTable,
    context::CullContext,
    frusta::Frusta,
    job::Job,
    pose_column::{PoseColumn, VisiblePoses},
    row_set::{BLOCK, RowList},
    spheres::Spheres,
};
use crate::{
    archetypes::entity_of,
    assets::Assets,
    error::{Fault, Problem},
    geometry::Aabb,
    poses::{DeformedMesh, Poses},
    records::{Kind, pose_for},
    simd::{GROUP, prefetch_row, prefetch_rows},
};

/// The state that all jobs of a cull pass share.
pub(super) struct CullPass<'a, K: Kind> {
    pub context: CullContext<'a>,
    pub frusta: &'a Frusta,
    pub batches: &'a BatchTable<K::Key>,
}

/// The columns of one archetype that has the component `K`.
pub(super) struct ComponentColumns<'a, K: Kind> {
    pub pass: &'a CullPass<'a, K>,
    pub components: &'a [K],
    pub others: K::Columns<'a>,
    pub poses: &'a dyn PoseColumn,
    pub ids: &'a [u32],
}

/// The per-component stages of the cull. The provided methods work for any [`Kind`]; meshes override them.
pub(super) trait Stages<K: Kind>: Sync {
    /// Poses with bounds of their own, to use in place of those of the world's `index`th archetype.
    fn deformed<'p>(&self, _poses: &'p Poses, _index: usize) -> Option<&'p [DeformedMesh]> {
        None
    }

    fn local_bounds(&self, component: &K, assets: &Assets) -> Result<Aabb, Fault> {
        component.local_bounds(assets)
    }

    /// Writes the radius of each component's bounds in object space, or NaN if it is invalid.
    fn radii(&self, columns: &ComponentColumns<'_, K>, block: Range<usize>, spheres: &mut Spheres) {
        spheres.centered = false;
        for (radius, component) in spheres.radii.as_flattened_mut().iter_mut().zip(&columns.components[block])
        {
            *radius = component
                .local_bounds(columns.pass.context.assets)
                .map_or(f32::NAN, |bounds| bounds.radius());
        }
    }

    /// Prefetches the data that [`extract`](Self::extract) will read of a block's visible rows.
    fn prefetch(&self, columns: &ComponentColumns<'_, K>, first: usize, rows: &RowList) {
        rows.iter().for_each(|row| prefetch_row(columns.components, first + row));
    }

    /// Pushes the records of the visible rows of the block from `first`, and sets their batch numbers.
    fn extract(
        &self,
        columns: &ComponentColumns<'_, K>,
        first: usize,
        visible: &VisiblePoses,
        job: &mut Job<K>,
    ) {
        columns.extract_each(first, visible, job);
    }
}

/// The stages with no override.
pub(super) struct GeneralStages;

impl<K: Kind> Stages<K> for GeneralStages {}

impl<K: Kind> ComponentColumns<'_, K> {
    /// Extracts row by row through [`Kind::extract`]. An invalid row is reported, and left out of every view.
    pub fn extract_each(&self, first: usize, visible: &VisiblePoses, job: &mut Job<K>) {
        let CullContext { assets, poses, .. } = self.pass.context;
        let Job { records, new_keys, problems, visibility, batches, prefetcher, .. } = job;
        dispatch!(poses.instruction_set.level, simd => {
            let (mut count, mut ahead, mut number) = (0, *prefetcher, self.pass.batches.numbering(new_keys));
            for (row, &pose) in visibility.rows.iter().zip(&visible.poses) {
                ahead.advance(3);
                prefetch_rows(records, records.len() + 2 * GROUP, 1);
                let checked = if visible.finite { Ok(()) } else { self.poses.get(first + row).map(drop) };
                let extracted = checked.and_then(#[inline(always)] |()| {
                    self.components[first + row].extract(&pose_for::<K>(pose.into()), &self.others, first + row, assets)
                });
                match extracted {
                    Ok((record, key)) => {
                        records.push(record);
                        batches[count % BLOCK] = number(key);
                        count += 1;
                    }
                    Err(fault) => {
                        self.report(first + row, fault, problems);
                        visibility.any.remove_if(row, true);
                    }
                }
            }
            *prefetcher = ahead;
            if count < visibility.rows.len() {
                visibility.rows.fill(simd, visibility.any);
            }
        });
    }

    #[cold]
    pub fn report(&self, row: usize, fault: Fault, problems: &mut Vec<Problem>) {
        problems.push(Problem { entity: entity_of(self.pass.context.world, self.ids[row]), fault });
    }
}
