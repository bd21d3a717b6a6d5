//! One thread's share of a sweep.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use foldhash::HashMap;
use glam::{Affine3A, Vec3A};
use hecs::Archetype;

use super::{
    Kind, Stage,
    pose_column::PoseRow,
    spheres::{LANES, Overlap},
};
use crate::{Exclusions, Fault, Problem, Transform, WorldTransform};

/// Rows are settled in blocks that one `u64` has a bit for.
const BLOCK: usize = 64;

// Neighbouring jobs must not share a cache line.
#[repr(align(128))]
pub(super) struct Job<K: Kind> {
    pub records: Vec<K::Record>,
    /// The keys met so far, whose places here are the job's batch numbers.
    pub keys: Vec<K::Key>,
    pub sights: Vec<Sight>,
    pub problems: Vec<Problem>,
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
        if let Some(children) = stage.poses.children(index, archetype) {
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
            columns: K::columns(archetype),
            exclusions: Exclusions::of_archetype(archetype),
            ids: archetype.ids(),
            origin: stage.poses.origin().into(),
        };
        dispatch!(Level::new(), simd => {
            for start in rows.clone().step_by(BLOCK) {
                let block = start..rows.end.min(start + BLOCK);
                self.test_spheres(simd, stage, &table, block.clone());
                self.extract(stage, &table, block);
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
            let (poses, components) = (&poses[first..], &components[first..]);
            let spheres = match (poses.first_chunk::<LANES>(), components.first_chunk::<LANES>()) {
                (Some(poses), Some(components)) => P::spheres(simd, poses.each_ref(), table.origin)
                    .reaching(K::reaches(components.each_ref(), stage.assets)),
                _ => P::spheres(simd, padded(poses), table.origin)
                    .reaching(K::reaches(padded(components), stage.assets)),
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

    /// Settles the spheres that cross a plane by their boxes, and makes records of what is left.
    #[inline(always)]
    fn extract<P: PoseRow>(&mut self, stage: &Stage<'_>, table: &Table<'_, K, P>, block: Range<usize>) {
        let touching = self.sights.iter().fold(0, |any, sight| any | sight.block.touching);
        let mut left = touching & u64::MAX >> (BLOCK - block.len());
        while left != 0 {
            let (row, bit) = (block.start + left.trailing_zeros() as usize, left & left.wrapping_neg());
            left ^= bit;
            if let Err(fault) = self.extract_row(stage, table, row, bit) {
                self.forget_unfinished();
                self.report(stage, table.ids[row], fault);
            }
        }
    }

    #[inline(always)]
    fn extract_row<P: PoseRow>(
        &mut self,
        stage: &Stage<'_>,
        table: &Table<'_, K, P>,
        row: usize,
        bit: u64,
    ) -> Result<(), Fault> {
        let (component, inherited) = (&table.components[row], table.poses[row].inherited());
        let pose = table.poses[row].pose(table.origin)?;
        if !is_finite(&pose) {
            return Err(Fault::NotFinite);
        }
        let (number, mut seen) = (self.records.len() as u32, false);
        for (sight, view) in self.sights.iter_mut().zip(stage.views) {
            if sight.block.touching & bit != 0
                && inherited.is_none_or(|exclusions| view.excludes::<K>(exclusions).is_none())
                && (sight.block.inside & bit != 0
                    || view.frustum.touches(&component.local_bounds(stage.assets)?, &pose))
            {
                sight.seen.push(number);
                seen = true;
            }
        }
        if seen {
            let (record, key) = component.extract(&pose, &table.columns, row, stage.assets)?;
            let batch = self.batch(key);
            self.records.push(record);
            self.batch_of_record.push(batch);
        }
        Ok(())
    }

    #[inline(always)]
    fn batch(&mut self, key: K::Key) -> u32 {
        if size_of::<K::Key>() == 0 && !self.keys.is_empty() {
            return 0;
        }
        match self.batch_of_key.get(&key) {
            Some(&batch) => batch,
            None => self.add_batch(key),
        }
    }

    #[cold]
    fn add_batch(&mut self, key: K::Key) -> u32 {
        let batch = self.keys.len() as u32;
        self.keys.push(key);
        self.batch_of_key.insert(key, batch);
        batch
    }

    /// Takes back the sightings of a record that was never made.
    #[cold]
    fn forget_unfinished(&mut self) {
        for sight in &mut self.sights {
            sight.seen.pop_if(|record| *record as usize == self.records.len());
        }
    }

    #[cold]
    fn report(&mut self, stage: &Stage<'_>, id: u32, fault: Fault) {
        // SAFETY: the id is from a row of this world, which is borrowed, so its entity is alive.
        let entity = unsafe { stage.world.find_entity_from_id(id) };
        self.problems.push(Problem { entity, fault });
    }
}

/// Fills the lanes past the end with the last row.
#[inline(always)]
fn padded<T>(rows: &[T]) -> [&T; LANES] {
    std::array::from_fn(|lane| &rows[lane.min(rows.len() - 1)])
}

/// One test in place of four, since a sum is finite only if its terms are.
#[inline(always)]
fn is_finite(pose: &Affine3A) -> bool {
    (pose.x_axis + pose.y_axis + pose.z_axis + pose.translation).is_finite()
}

impl<K: Kind> Default for Job<K> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            keys: Vec::new(),
            sights: Vec::new(),
            problems: Vec::new(),
            batch_of_key: HashMap::default(),
            batch_of_record: Vec::new(),
        }
    }
}
