//! Merges what the jobs found into one list for each view.

use std::{hash::Hash, ops::Range};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Job, Kind};

/// Fewer instances are not worth a thread.
const LEAST_SHARED: usize = 6144;

/// The instances of one draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch<Key> {
    /// What they share.
    pub key: Key,
    /// A part of [`Sweep::instances`](super::Sweep::instances).
    pub instances: Range<u32>,
}

/// Numbers the records and the keys of all jobs as one.
pub(super) struct Numbering<Key> {
    /// The number of each job's first record.
    pub first_records: Vec<u32>,
    pub records: usize,
    /// Each key once, with its number, in the order of drawing.
    keys: Vec<(Key, u32)>,
    number_of_key: HashMap<Key, u32>,
    /// The number of each job's each key.
    numbers: Vec<u32>,
}

pub(super) struct List<Key> {
    pub instances: Vec<u32>,
    pub batches: Vec<Batch<Key>>,
    /// By the number of a key.
    cursors: Vec<u32>,
    /// Where each run goes.
    starts: Vec<u32>,
}

impl<Key: Copy + Ord + Hash + Sync> Numbering<Key> {
    pub fn count<K: Kind<Key = Key>>(&mut self, jobs: &[Job<K>]) {
        self.first_records.clear();
        self.records = 0;
        self.keys.clear();
        self.number_of_key.clear();
        self.numbers.clear();
        for job in jobs {
            self.first_records.push(self.records as u32);
            self.records += job.records.len();
            self.numbers.extend(job.keys.iter().map(|&key| {
                *self.number_of_key.entry(key).or_insert_with(|| {
                    self.keys.push((key, self.keys.len() as u32));
                    self.keys.len() as u32 - 1
                })
            }));
        }
        self.keys.sort_unstable_by_key(|&(key, _)| key);
    }

    /// Lends `work` each run that a view sees: the number of its key, its records, and what their numbers lack.
    fn runs<K: Kind>(&self, jobs: &[Job<K>], view: usize, mut work: impl FnMut(usize, &[u32], u32)) {
        let mut numbers = &self.numbers[..];
        for (job, &first_record) in jobs.iter().zip(&self.first_records) {
            let mut grouped = &job.sights[view].grouped[..];
            for &(batch, count) in &job.sights[view].runs {
                let records;
                (records, grouped) = grouped.split_at(count as usize);
                work(numbers[batch as usize] as usize, records, first_record);
            }
            numbers = &numbers[job.keys.len()..];
        }
    }
}

impl<Key: Copy + Ord + Hash + Sync> List<Key> {
    /// A counting sort of the jobs' runs.
    pub fn gather<K: Kind>(&mut self, numbering: &Numbering<Key>, jobs: &[Job<K>], view: usize) {
        self.cursors.clear();
        self.cursors.resize(numbering.keys.len(), 0);
        numbering.runs(jobs, view, |key, records, _| self.cursors[key] += records.len() as u32);
        self.batches.clear();
        let mut start = 0;
        for &(key, number) in &numbering.keys {
            let end = start + std::mem::replace(&mut self.cursors[number as usize], start);
            if end > start {
                self.batches.push(Batch { key, instances: start..end });
            }
            start = end;
        }
        self.starts.clear();
        numbering.runs(jobs, view, |key, records, _| {
            self.starts.push(self.cursors[key]);
            self.cursors[key] += records.len() as u32;
        });

        self.instances.resize(start as usize, 0);
        let size = self.instances.len().div_ceil(rayon::current_num_threads()).max(LEAST_SHARED);
        self.instances.par_chunks_mut(size).enumerate().for_each(|(number, part)| {
            let (first, mut starts) = (number * size, self.starts.iter().map(|&start| start as usize));
            numbering.runs(jobs, view, |_, records, first_record| {
                let start = starts.next().expect("the runs are the same");
                let places = part.get_mut(start.saturating_sub(first)..).unwrap_or_default();
                let records = records.get(first.saturating_sub(start)..).unwrap_or_default();
                places.iter_mut().zip(records).for_each(|(place, record)| *place = first_record + record);
            });
        });
    }
}

impl<Key> Default for Numbering<Key> {
    fn default() -> Self {
        Self {
            first_records: Vec::new(),
            records: 0,
            keys: Vec::new(),
            number_of_key: HashMap::default(),
            numbers: Vec::new(),
        }
    }
}

impl<Key> Default for List<Key> {
    fn default() -> Self {
        Self { instances: Vec::new(), batches: Vec::new(), cursors: Vec::new(), starts: Vec::new() }
    }
}
