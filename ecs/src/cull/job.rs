//! What one thread's share of a sweep found.

use fearless_simd::{prelude::*, u8x16};
use foldhash::HashMap;
use hecs::World;

use super::{
    Kind,
    block::{LANES, Picks, Sightings},
    looks::RecentLooks,
    prefetch,
};
use crate::{Fault, Problem, rows::entity_of};

// Neighbouring jobs must not share a cache line.
#[repr(align(128))]
pub struct Job<K: Kind> {
    pub(crate) records: Vec<K::Record>,
    /// The keys met so far, whose places here are the job's batch numbers.
    pub(super) keys: Vec<K::Key>,
    pub(super) sights: Vec<Sight>,
    pub(super) problems: Vec<Problem>,
    /// The id of each record's entity, if those are asked for.
    pub(crate) ids: Option<Vec<u32>>,
    /// For whoever fills the job to work in.
    pub(crate) sightings: [Sightings; 2],
    /// Likewise.
    pub(crate) batch_of_look: Vec<Option<u32>>,
    pub(super) ahead: prefetch::Trickle,
    pub(super) recent: RecentLooks,
    batch_of_key: HashMap<K::Key, u32>,
    pub(crate) batch_of_record: Vec<u32>,
    /// For each batch, and 0 between views.
    cursors: Vec<u32>,
}

/// What one view sees of a job's records.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Sight {
    /// Record numbers, run after run.
    pub grouped: Vec<u32>,
    /// Each batch that it sees, and how many of it.
    pub runs: Vec<(u32, u32)>,
    seen: Vec<u32>,
}

impl<K: Kind> Job<K> {
    pub(super) fn start(&mut self, views: usize, with_ids: bool) {
        self.records.clear();
        self.keys.clear();
        self.problems.clear();
        self.ids = with_ids.then(Vec::new);
        self.recent.clear();
        self.batch_of_key.clear();
        self.batch_of_record.clear();
        self.sights.resize_with(self.sights.len().max(views), Sight::default);
        self.sights.iter_mut().for_each(|sight| sight.seen.clear());
    }

    #[inline(always)]
    pub(crate) fn batch(&mut self, key: K::Key) -> u32 {
        match self.keys[..] == [key] {
            true => 0,
            false => self.batch_of_key.get(&key).copied().unwrap_or_else(|| self.add_batch(key)),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, record: K::Record, batch: u32) {
        self.records.push(record);
        self.batch_of_record.push(batch);
    }

    /// Pushes a whole vector and cuts off the excess, which spares a branch that cannot be guessed.
    #[inline(always)]
    pub(super) fn push_lanes(
        &mut self,
        records: impl Iterator<Item = K::Record>,
        batches: [u32; LANES],
        picks: Picks<'_>,
    ) {
        let end = self.records.len() + picks.len();
        self.records.extend(records);
        self.records.truncate(end);
        self.batch_of_record.extend_from_slice(&batches);
        self.batch_of_record.truncate(end);
    }

    /// Asks for the memory of records to come. A store that waits for it holds up all later ones.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch::rows(&self.records, self.records.len() + 2 * LANES, LANES);
        prefetch::row(&self.batch_of_record, self.records.len() + 4 * LANES);
    }

    /// Lists for each view the block whose records were pushed last.
    #[inline(always)]
    pub(crate) fn list<S: Simd>(&mut self, simd: S, sightings: &Sightings) {
        let (first, end) = ((self.records.len() - sightings.rows.len()) as u32, self.records.len() as u32);
        let ranks = sightings.any.ranks(simd);
        for &(view, rows) in &sightings.views {
            let numbers = &mut self.sights[view].seen;
            prefetch::row(numbers, numbers.len() + 4 * LANES);
            if sightings.any.with(rows, |any, rows| any & !rows).is_empty() {
                numbers.extend(first..end);
                continue;
            }
            for (ranks, word) in ranks.iter().zip(rows.with(sightings.any, |rows, any| rows & any).0) {
                let ranks = ranks.compress(SimdMask::from_bitmask(simd, word)).to_array();
                // Whole vectors are written and the excess cut off, which spares a branch that cannot be guessed.
                let (count, before) = (word.count_ones() as usize, numbers.len());
                for ranks in &ranks.as_chunks().0[..count.div_ceil(LANES)] {
                    let (low, high) = u8x16::load_array_ref(simd, ranks).widen();
                    let (low, high) = low.combine(high).widen();
                    numbers.extend_from_slice((low.combine(high) + first).as_slice());
                }
                numbers.truncate(before + count);
            }
        }
    }

    #[cold]
    pub(super) fn report(&mut self, world: &World, id: u32, fault: Fault) {
        self.problems.push(Problem { entity: entity_of(world, id), fault });
    }

    /// Groups what each view saw by batch, with a counting sort that keeps the rows' order.
    pub(super) fn finish(&mut self) {
        self.cursors.resize(self.keys.len(), 0);
        let (cursors, batch_of_record) = (&mut self.cursors[..], &self.batch_of_record[..]);
        for Sight { grouped, runs, seen } in &mut self.sights {
            runs.clear();
            if cursors.len() == 1 {
                grouped.clone_from(seen);
                runs.push((0, seen.len() as u32));
                continue;
            }
            for &record in &*seen {
                let batch = batch_of_record[record as usize];
                if cursors[batch as usize] == 0 {
                    runs.push((batch, 0));
                }
                cursors[batch as usize] += 1;
            }
            runs.iter_mut().fold(0, |start, (batch, count)| {
                *count = std::mem::replace(&mut cursors[*batch as usize], start);
                start + *count
            });
            grouped.resize(seen.len(), 0);
            let grouped = &mut grouped[..];
            for &record in &*seen {
                let cursor = &mut cursors[batch_of_record[record as usize] as usize];
                grouped[*cursor as usize] = record;
                *cursor += 1;
            }
            runs.iter().for_each(|&(batch, _)| cursors[batch as usize] = 0);
        }
    }

    #[cold]
    fn add_batch(&mut self, key: K::Key) -> u32 {
        let batch = self.keys.len() as u32;
        self.keys.push(key);
        self.batch_of_key.insert(key, batch);
        batch
    }
}

impl<K: Kind> Default for Job<K> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            keys: Vec::new(),
            sights: Vec::new(),
            problems: Vec::new(),
            ids: None,
            sightings: Default::default(),
            batch_of_look: Vec::new(),
            ahead: prefetch::Trickle::default(),
            recent: RecentLooks::default(),
            batch_of_key: HashMap::default(),
            batch_of_record: Vec::new(),
            cursors: Vec::new(),
        }
    }
}
