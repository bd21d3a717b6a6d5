//! One thread's share of a sweep.

use std::{num::NonZeroU64, ops::Range};

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use foldhash::HashMap;
use glam::{Affine3A, Vec3A};
use hecs::Archetype;

use super::{
    Kind, Stage,
    kind::pose_for,
    pose_column::PoseRow,
    prefetch,
    spheres::{LANES, Overlap},
};
use crate::{Aabb, Exclusions, Fault, Problem, Transform, WorldTransform};

/// Rows are settled in blocks that one `u64` has a bit for.
const BLOCK: usize = 64;
/// How many rows ahead memory is asked for.
const AHEAD: usize = 128;

// Neighbouring jobs must not share a cache line.
#[repr(align(128))]
pub(super) struct Job<K: Kind> {
    pub records: Vec<K::Record>,
    /// The keys met so far, whose places here are the job's batch numbers.
    pub keys: Vec<K::Key>,
    pub sights: Vec<Sight>,
    pub problems: Vec<Problem>,
    /// The id of each record's entity, if those are asked for.
    pub ids: Option<Vec<u32>>,
    batch_of_key: HashMap<K::Key, u32>,
    batch_of_record: Vec<u32>,
}

/// What one view sees of a job's records.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Sight {
    /// Record numbers, batch after batch.
    pub grouped: Vec<u32>,
    /// Where each batch ends in `grouped`.
    pub ends: Vec<u32>,
    seen: Vec<u32>,
    block: Overlap,
}

/// The columns of one archetype.
struct Table<'a, K: Kind, P> {
    poses: &'a [P],
    components: &'a [K],
    columns: K::Columns<'a>,
    exclusions: Exclusions,
    ids: &'a [u32],
    origin: Vec3A,
}

impl<K: Kind> Job<K> {
    pub fn start(&mut self, views: usize) {
        self.records.clear();
        self.keys.clear();
        self.problems.clear();
        self.batch_of_key.clear();
        self.batch_of_record.clear();
        self.sights.resize_with(self.sights.len().max(views), Sight::default);
        self.sights.iter_mut().for_each(|sight| sight.seen.clear());
    }

    /// Sweeps some rows of the world's `index`th archetype.
    pub fn sweep(&mut self, stage: &Stage<'_>, index: usize, archetype: &Archetype, rows: Range<usize>) {
        if let Some(deformed) = stage.poses.deformed().of(index).filter(|_| K::DEFORMS) {
            self.sweep_with(stage, archetype, deformed, rows);
        } else if let Some(children) = stage.poses.children(index, archetype) {
            self.sweep_with(stage, archetype, children, rows);
        } else if let Some(matrices) = archetype.get::<&WorldTransform>() {
            self.sweep_with(stage, archetype, &matrices, rows);
        } else if let Some(transforms) = archetype.get::<&Transform>() {
            self.sweep_with(stage, archetype, &transforms, rows);
        } else {
            archetype.ids()[rows].iter().for_each(|&id| self.report(stage, id, Fault::NoTransform));
        }
    }

    /// Groups what each view saw by batch, with a counting sort that keeps the rows' order.
    pub fn finish(&mut self) {
        for Sight { grouped, ends, seen, .. } in &mut self.sights {
            ends.clear();
            ends.resize(self.keys.len(), 0);
            grouped.clear();
            if let [end] = &mut ends[..] {
                grouped.extend_from_slice(seen);
                *end = seen.len() as u32;
                continue;
            }
            let batch = |record: u32| self.batch_of_record[record as usize] as usize;
            seen.iter().for_each(|&record| ends[batch(record)] += 1);
            ends.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
            grouped.resize(seen.len(), 0);
            for &record in &*seen {
                let cursor = &mut ends[batch(record)];
                grouped[*cursor as usize] = record;
                *cursor += 1;
            }
        }
    }

    fn sweep_with<P: PoseRow>(
        &mut self,
        stage: &Stage<'_>,
        archetype: &Archetype,
        poses: &[P],
        rows: Range<usize>,
    ) {
        let Some(components) = archetype.get::<&K>() else { return };
        let table = Table {
            poses,
            components: &components,
            columns: K::columns(stage.world, archetype),
            exclusions: Exclusions::of_archetype(archetype),
            ids: archetype.ids(),
            origin: stage.poses.origin().into(),
        };
        dispatch!(Level::new(), simd => {
            for start in rows.clone().step_by(BLOCK) {
                let block = start..rows.end.min(start + BLOCK);
                self.test_spheres(simd, stage, &table, block.clone());
                self.test_boxes(stage, &table, block.clone());
                let first_record = self.records.len() as u32;
                let made = self.make_records(stage, &table, block.start);
                if let Some(ids) = &mut self.ids {
                    ids.extend(bits(made).map(|bit| table.ids[block.start + bit]));
                }
                for sight in &mut self.sights[..stage.views.len()] {
                    sight.list(simd, made, first_record);
                }
            }
        });
    }

    #[inline(always)]
    fn test_spheres<S: Simd, P: PoseRow>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        table: &Table<'_, K, P>,
        block: Range<usize>,
    ) {
        self.sights.iter_mut().for_each(|sight| sight.block = Overlap::default());
        let (poses, components) = (&table.poses[block.clone()], &table.components[block.clone()]);
        for first in (0..block.len()).step_by(LANES) {
            prefetch::rows(poses, first + AHEAD, LANES);
            prefetch::rows(components, first + AHEAD, LANES);
            K::prefetch(&table.columns, block.start + first + AHEAD, LANES);
            let (poses, components) = (&poses[first..], &components[first..]);
            let spheres = match (poses.first_chunk::<LANES>(), components.first_chunk::<LANES>()) {
                (Some(poses), Some(components)) => P::spheres(simd, poses.each_ref(), table.origin)
                    .reaching::<K>(Table::<K, P>::reaches(components.each_ref(), stage)),
                _ => P::spheres(simd, padded(poses), table.origin)
                    .reaching::<K>(Table::<K, P>::reaches(padded(components), stage)),
            };
            for (sight, view) in self.sights.iter_mut().zip(stage.views) {
                if view.excludes::<K>(table.exclusions).is_none() {
                    let overlap = spheres.overlap(&view.frustum);
                    sight.block.touching |= overlap.touching << first;
                    sight.block.inside |= overlap.inside << first;
                }
            }
        }
    }

    /// Settles, by its box, each entity whose sphere crosses a plane. One at fault stays, to be reported.
    #[inline(always)]
    fn test_boxes<P: PoseRow>(&mut self, stage: &Stage<'_>, table: &Table<'_, K, P>, block: Range<usize>) {
        let rows = u64::MAX >> (BLOCK - block.len());
        for (Sight { block: overlap, .. }, view) in self.sights.iter_mut().zip(stage.views) {
            overlap.touching &= rows;
            for bit in bits(if P::INHERITS { overlap.touching } else { 0 }) {
                let excluded = view.excludes::<K>(table.poses[block.start + bit].inherited()).is_some();
                overlap.touching &= !(u64::from(excluded) << bit);
            }
            for bit in bits(overlap.touching & !overlap.inside) {
                let placed = table.bounds(block.start + bit, stage);
                let outside = placed.is_ok_and(|(pose, bounds)| !view.frustum.touches(&bounds, &pose));
                overlap.touching &= !(u64::from(outside) << bit);
            }
        }
    }

    /// Makes a record of each row that some view sees, and returns a bit for each.
    #[inline(always)]
    fn make_records<P: PoseRow>(
        &mut self,
        stage: &Stage<'_>,
        table: &Table<'_, K, P>,
        first_row: usize,
    ) -> u64 {
        let mut made = self.sights.iter().fold(0, |any, sight| any | sight.block.touching);
        for bit in bits(made) {
            if let Err(fault) = self.make_record(stage, table, first_row + bit) {
                self.report(stage, table.ids[first_row + bit], fault);
                made ^= 1 << bit;
            }
        }
        made
    }

    #[inline(always)]
    fn make_record<P: PoseRow>(
        &mut self,
        stage: &Stage<'_>,
        table: &Table<'_, K, P>,
        row: usize,
    ) -> Result<(), Fault> {
        let (pose, _) = table.place(row, stage)?;
        let (record, key) = table.components[row].extract(&pose, &table.columns, row, stage.assets)?;
        self.records.push(record);
        // Where there is only one key, there is nothing to look up or to sort by.
        if size_of::<K::Key>() > 0 || self.keys.is_empty() {
            let batch = self.batch_of_key.get(&key).copied().unwrap_or_else(|| self.add_batch(key));
            self.batch_of_record.push(batch);
        }
        Ok(())
    }

    #[cold]
    fn add_batch(&mut self, key: K::Key) -> u32 {
        let batch = self.keys.len() as u32;
        self.keys.push(key);
        self.batch_of_key.insert(key, batch);
        batch
    }

    #[cold]
    fn report(&mut self, stage: &Stage<'_>, id: u32, fault: Fault) {
        // SAFETY: the id is from a row of this world, which is borrowed, so its entity is alive.
        let entity = unsafe { stage.world.find_entity_from_id(id) };
        self.problems.push(Problem { entity, fault });
    }
}

impl Sight {
    /// Lists the block's records that this view sees. `made` has a bit for each row that has one.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, made: u64, first_record: u32) {
        let (seen, places) = (self.block.touching & made, u8x64::from_fn(simd, |lane| lane as u8));
        let place_of_row = places.expand(SimdMask::from_bitmask(simd, made));
        let seen_places = place_of_row.compress(SimdMask::from_bitmask(simd, seen)).to_array();
        // Whole vectors are written and the excess cut off, which spares a branch that cannot be guessed.
        let (count, before) = (seen.count_ones() as usize, self.seen.len());
        for places in &seen_places.as_chunks::<LANES>().0[..count.div_ceil(LANES)] {
            self.seen.extend(places.iter().map(|&place| first_record + u32::from(place)));
        }
        self.seen.truncate(before + count);
    }
}

impl<K: Kind, P: PoseRow> Table<'_, K, P> {
    #[inline(always)]
    fn reaches(components: [&K; LANES], stage: &Stage<'_>) -> [f32; LANES] {
        if P::BOUNDED { [1.0; LANES] } else { K::reaches(components, stage.assets) }
    }

    /// A box that holds a row, and the pose of that box.
    #[inline(always)]
    fn bounds(&self, row: usize, stage: &Stage<'_>) -> Result<(Affine3A, Aabb), Fault> {
        match self.poses[row].bounds() {
            Some(bounds) => Ok((Affine3A::IDENTITY, bounds)),
            None => self.place(row, stage),
        }
    }

    #[inline(always)]
    fn place(&self, row: usize, stage: &Stage<'_>) -> Result<(Affine3A, Aabb), Fault> {
        let pose = self.poses[row].pose(self.origin)?;
        // One test in place of four, since a sum is finite only if its terms are.
        match (pose.x_axis + pose.y_axis + pose.z_axis + pose.translation).is_finite() {
            true => Ok((pose_for::<K>(pose), self.components[row].local_bounds(stage.assets)?)),
            false => Err(Fault::NotFinite),
        }
    }
}

#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = NonZeroU64::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(bit as usize)
    })
}

/// Fills the lanes past the end with the last row.
#[inline(always)]
fn padded<T>(rows: &[T]) -> [&T; LANES] {
    std::array::from_fn(|lane| &rows[lane.min(rows.len() - 1)])
}

impl<K: Kind> Default for Job<K> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            keys: Vec::new(),
            sights: Vec::new(),
            problems: Vec::new(),
            ids: None,
            batch_of_key: HashMap::default(),
            batch_of_record: Vec::new(),
        }
    }
}
