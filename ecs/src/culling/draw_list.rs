//! Merges the jobs' lists into one view's draws, by a parallel counting sort.

use std::{
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use rayon::prelude::*;

use super::{job::Job, view_lists::Instance};
use crate::{records::Kind, simd::prefetch_rows};

/// The instances of one draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch<Key> {
    /// The batch key that the instances share.
    pub key: Key,
    /// A range of [`VisibleSet::instances`](crate::culling::VisibleSet::instances).
    pub instances: Range<u32>,
}

impl<Key> Batch<Key> {
    /// [`instances`](Self::instances), to index a slice with.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.instances.start as usize..self.instances.end as usize
    }
}

/// One view's record numbers, sorted by batch key and then in row order.
pub(super) struct DrawList<Key> {
    pub instances: Vec<u32>,
    pub batches: Vec<Batch<Key>>,
    /// For each task of the sort and each batch number: first a count, and then the next place to write.
    cursors: Vec<u32>,
}

/// Fewer instances are not worth a thread.
const MIN_INSTANCES_PER_TASK: usize = 6144;
/// With fewer instances in each batch, tasks would mostly write the same cache lines.
const MIN_INSTANCES_PER_BATCH: usize = 64;
/// Keeps the cursors of different tasks in different cache lines.
const CURSOR_PADDING: usize = 32;

impl<Key: Copy + Sync> DrawList<Key> {
    /// `keys` has each key with its number, in the order of drawing.
    pub fn build<K: Kind>(&mut self, keys: &[(Key, u32)], jobs: &[Job<K>], view: usize) {
        let total: usize = jobs.iter().map(|job| job.lists.of_view(view).len()).sum();
        self.batches.clear();
        self.instances.resize(total, 0);
        if total == 0 {
            return;
        }
        let per_task = MIN_INSTANCES_PER_TASK.max(MIN_INSTANCES_PER_BATCH * keys.len());
        let jobs_per_task = jobs.len().div_ceil((total / per_task).clamp(1, rayon::current_num_threads()));
        let stride = keys.len() + CURSOR_PADDING;
        self.cursors.clear();
        self.cursors.resize(stride * jobs.len().div_ceil(jobs_per_task), 0);

        self.cursors.par_chunks_mut(stride).zip(jobs.par_chunks(jobs_per_task)).for_each(|(counts, jobs)| {
            jobs.iter().for_each(|job| count(job.lists.of_view(view), &mut counts[..keys.len()]));
        });
        self.assign_ranges(keys, stride);
        let instances = as_atomics(&mut self.instances);
        self.cursors.par_chunks_mut(stride).zip(jobs.par_chunks(jobs_per_task)).for_each(
            |(cursors, jobs)| {
                for Job { lists, .. } in jobs {
                    scatter(lists.of_view(view), lists.first_record, &mut cursors[..keys.len()], instances);
                }
            },
        );
    }

    /// Turns the counts into cursors by a prefix sum, and lists the batches that are not empty.
    fn assign_ranges(&mut self, keys: &[(Key, u32)], stride: usize) {
        let mut end = 0;
        for &(key, number) in keys {
            let (start, mut index) = (end, number as usize);
            while let Some(cursor) = self.cursors.get_mut(index) {
                end += std::mem::replace(cursor, end);
                index += stride;
            }
            if end > start {
                self.batches.push(Batch { key, instances: start..end });
            }
        }
    }
}

fn count(instances: &[Instance], counts: &mut [u32]) {
    match counts {
        [only] => *only += instances.len() as u32,
        _ => instances.iter().for_each(|instance| counts[instance.batch as usize] += 1),
    }
}

fn scatter(instances: &[Instance], first_record: u32, cursors: &mut [u32], sorted: &[AtomicU32]) {
    if let [only] = cursors {
        let places = sorted[*only as usize..].iter().zip(instances);
        places.for_each(|(place, instance)| place.store(first_record + instance.record, Relaxed));
        *only += instances.len() as u32;
        return;
    }
    for &Instance { record, batch } in instances {
        let cursor = &mut cursors[batch as usize];
        let place = std::mem::replace(cursor, *cursor + 1);
        prefetch_rows(sorted, place as usize + 16, 1);
        sorted[place as usize].store(first_record + record, Relaxed);
    }
}

/// Lets tasks write interleaved parts of one list. A relaxed store is a plain one.
fn as_atomics(numbers: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: the types have the same size and alignment, and the borrow is exclusive.
    unsafe { &*(std::ptr::from_mut(numbers) as *const [AtomicU32]) }
}

impl<Key> Default for DrawList<Key> {
    fn default() -> Self {
        Self { instances: Vec::new(), batches: Vec::new(), cursors: Vec::new() }
    }
}
