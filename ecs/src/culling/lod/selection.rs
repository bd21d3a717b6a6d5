//! Splits each view's batches by level of detail.
//!
//! Shadow maps choose first, by their texels. The other views then draw each instance at least as finely as its
//! finest shadow map does. So a surface and its shadow caster differ by less than the bias, at any resolution.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{
    table::{BatchLod, LodTable},
    tolerance::Tolerance,
};
use crate::{
    assets::{Assets, Handle, MAX_LODS, Mesh},
    culling::{Batch, CullContext, VisibleSet, draw_list::DrawList, instance_bounds::RecordBounds},
    records::{MeshBatch, MeshRecord},
    views::View,
};

/// Fewer instances are not worth a thread.
const INSTANCES_PER_TASK: usize = 2048;
/// The records of this many instances are gathered in one tight loop, so that their cache misses overlap.
const GROUP: usize = 64;

/// The stage of LOD selection. Its memory is kept from frame to frame.
#[derive(Default)]
pub(crate) struct LodSelector {
    table: LodTable,
    /// For each record, the finest level in any shadow map.
    shadow_levels: Vec<AtomicU8>,
    views: Vec<ViewScratch>,
}

#[derive(Default)]
struct ViewScratch {
    /// For each instance of the view's list, if its batch has levels.
    levels: Vec<u8>,
    batches: Vec<Batch<MeshBatch>>,
    instances: Vec<u32>,
}

/// The inputs that all views share.
struct Selection<'a> {
    table: &'a LodTable,
    bounds: RecordBounds<'a>,
    shadow_levels: &'a [AtomicU8],
    pixels: f32,
}

impl LodSelector {
    /// Builds the levels of the meshes that have none yet, on the current rayon pool.
    pub fn prepare(&mut self, assets: &Assets) {
        self.table.update(assets);
    }

    /// The level of detail that a batch is drawn at.
    pub fn lod(&self, batch: MeshBatch) -> BatchLod {
        self.table.lod(batch)
    }

    /// Gives each instance the coarsest level whose error is under `pixels`.
    pub fn select(&mut self, meshes: &mut VisibleSet<Handle<Mesh>>, context: &CullContext<'_>, pixels: f32) {
        if pixels == 0.0 || !self.table.any_levels {
            return;
        }
        let (lists, bounds) = meshes.lists_with_bounds(context);
        self.shadow_levels.clear();
        self.shadow_levels.resize_with(bounds.len(), || AtomicU8::new(u8::MAX));
        self.views.resize_with(self.views.len().max(lists.len()), ViewScratch::default);
        let selection = Selection { table: &self.table, bounds, shadow_levels: &self.shadow_levels, pixels };
        let views_per_task = if bounds.len() > INSTANCES_PER_TASK { 1 } else { usize::MAX };
        for shadow_maps in [true, false] {
            let views =
                (context.views, &mut *lists, &mut self.views).into_par_iter().with_min_len(views_per_task);
            views.for_each(|(view, list, scratch)| {
                if view.is_shadow_map() == shadow_maps {
                    selection.run(view, list, scratch);
                }
            });
        }
    }
}

impl Selection<'_> {
    fn run(&self, view: &View, list: &mut DrawList<MeshBatch>, scratch: &mut ViewScratch) {
        scratch.levels.resize(list.instances.len(), 0);
        let tolerance = Tolerance::new(view, self.pixels);
        let groups =
            scratch.levels.par_chunks_mut(GROUP).enumerate().with_min_len(INSTANCES_PER_TASK / GROUP);
        groups.for_each(|(group, levels)| self.choose_levels(view, tolerance, list, group * GROUP, levels));

        std::mem::swap(&mut list.batches, &mut scratch.batches);
        list.batches.clear();
        for batch in &scratch.batches {
            match self.table.errors(batch.key) {
                Some(_) => split(batch, &scratch.levels, list, &mut scratch.instances),
                None => list.batches.push(batch.clone()),
            }
        }
    }

    /// Writes the levels of one group of a list's instances, which starts at `first`.
    fn choose_levels(
        &self,
        view: &View,
        tolerance: Tolerance,
        list: &DrawList<MeshBatch>,
        first: usize,
        levels: &mut [u8],
    ) {
        let (end, is_shadow_map) = (first + levels.len(), view.is_shadow_map());
        let batches =
            &list.batches[list.batches.partition_point(|batch| batch.instances.end as usize <= first)..];
        let mut with_levels = batches
            .iter()
            .take_while(|batch| (batch.instances.start as usize) < end)
            .filter_map(|batch| Some((batch, self.table.errors(batch.key)?)))
            .peekable();
        if with_levels.peek().is_none() {
            return;
        }
        let (numbers, mut records) = (&list.instances[first..end], [MeshRecord::zeroed(); GROUP]);
        records.iter_mut().zip(numbers).for_each(|(record, &number)| *record = *self.bounds.record(number));

        for (Batch { key, instances }, errors) in with_levels {
            for index in first.max(instances.start as usize) - first..end.min(instances.end as usize) - first
            {
                let (level, in_shadows) = (&mut levels[index], &self.shadow_levels[numbers[index] as usize]);
                *level = errors.level(tolerance.at(&self.bounds.of(*key, &records[index])));
                if is_shadow_map {
                    in_shadows.fetch_min(*level, Relaxed);
                } else {
                    *level = in_shadows.load(Relaxed).min(*level);
                }
            }
        }
    }
}

/// Appends a batch for each level that `batch` has, and sorts its instances into them by a stable counting sort.
fn split(batch: &Batch<MeshBatch>, levels: &[u8], list: &mut DrawList<MeshBatch>, unsorted: &mut Vec<u32>) {
    let range = batch.range();
    let levels = &levels[range.clone()];
    if levels.iter().all(|&level| level == levels[0]) {
        return list.batches.push(Batch { key: batch.key.with_lod(levels[0].into()), ..batch.clone() });
    }
    let (mut cursors, mut end) = ([0; MAX_LODS], batch.instances.start);
    levels.iter().for_each(|&level| cursors[usize::from(level)] += 1);
    for (level, cursor) in cursors.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
        end += std::mem::replace(cursor, end);
        list.batches.push(Batch { key: batch.key.with_lod(level), instances: *cursor..end });
    }
    unsorted.clear();
    unsorted.extend_from_slice(&list.instances[range]);
    for (&level, &record) in levels.iter().zip(&*unsorted) {
        let cursor = &mut cursors[usize::from(level)];
        list.instances[*cursor as usize] = record;
        *cursor += 1;
    }
}
