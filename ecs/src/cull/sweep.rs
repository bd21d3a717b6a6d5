//! Shares a kind's rows out among threads, and merges what they found.

use std::ops::Range;

use hecs::{Entity, World};
use rayon::prelude::*;

use super::{
    Batch, Job, Kind,
    block::BLOCK,
    list::{List, Numbering},
    watch::Watch,
};
use crate::{Assets, Hidden, Poses, Problem, View, instances::Patches, rows::entity_of};

/// All that a sweep reads.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    /// The entities.
    pub world: &'a World,
    /// What their handles name.
    pub assets: &'a Assets,
    /// Resolved for this world.
    pub poses: &'a Poses,
    /// Any number.
    pub views: &'a [View],
}

/// The visible entities of one kind: a record of each, and for each view a list of record numbers.
///
/// Its memory is kept from run to run, and its result does not depend on the number of threads.
pub struct Sweep<K: Kind> {
    /// Which of the world's archetypes have the kind, and their rows counted end to end.
    spans: Vec<(usize, Range<usize>)>,
    watch: Watch,
    patches: Patches,
    jobs: Vec<Job<K>>,
    busy_jobs: usize,
    numbering: Numbering<K::Key>,
    lists: Vec<List<K::Key>>,
    problems: Vec<Problem>,
}

/// Waking a thread for fewer rows takes longer than sweeping them.
const LEAST_ROWS: usize = 12_288;
/// This many more views, with the records of what they see, take about as long as reading the rows.
const VIEWS_A_READ: usize = 2;
/// Lets rayon even out threads that see more than others.
const JOBS_PER_THREAD: usize = 4;

impl<K: Kind> Sweep<K> {
    /// Culls and extracts on the current rayon pool. It reads each row once, whatever the views.
    pub fn run(&mut self, stage: &Stage<'_>) {
        self.share_out(stage, false);
    }

    /// Like [`run`](Self::run), and returns the entity of each record.
    pub(crate) fn run_for_entities(&mut self, stage: &Stage<'_>) -> Vec<Entity> {
        self.share_out(stage, true);
        let ids = self.jobs[..self.busy_jobs].iter().flat_map(|job| job.ids.iter().flatten());
        ids.map(|&id| entity_of(stage.world, id)).collect()
    }

    /// The records, in pages. Laid end to end, they are what [`Self::instances`] numbers.
    pub fn pages(&self) -> impl Iterator<Item = &[K::Record]> + Clone {
        self.jobs[..self.busy_jobs].iter().map(|job| &job.records[..])
    }

    /// The record of this number.
    ///
    /// # Panics
    /// If no view lists the number.
    pub fn record(&self, number: u32) -> &K::Record {
        let job = self.numbering.first_records.partition_point(|&first| first <= number) - 1;
        &self.jobs[job].records[(number - self.numbering.first_records[job]) as usize]
    }

    /// The record numbers that a view sees, batch after batch.
    pub fn instances(&self, view: usize) -> &[u32] {
        &self.lists[view].instances
    }

    /// The draws of a view.
    pub fn batches(&self, view: usize) -> &[Batch<K::Key>] {
        &self.lists[view].batches
    }

    /// The entities that were left out for a fault of theirs.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The records, in order, of the pages that have a `wanted` key.
    pub(crate) fn records_mut(
        &mut self,
        wanted: impl Fn(&K::Key) -> bool,
    ) -> impl Iterator<Item = &mut K::Record> {
        let jobs = self.jobs[..self.busy_jobs].iter_mut();
        jobs.filter(move |job| job.keys.iter().any(&wanted)).flat_map(|job| &mut job.records)
    }

    fn find_spans(&mut self, world: &World) -> usize {
        self.spans.clear();
        let mut rows = 0;
        for (index, archetype) in world.archetypes().enumerate() {
            if !archetype.is_empty() && archetype.has::<K>() && !archetype.has::<Hidden>() {
                self.spans.push((index, rows..rows + archetype.len() as usize));
                rows += archetype.len() as usize;
            }
        }
        rows
    }

    fn share_out(&mut self, stage: &Stage<'_>, with_ids: bool) {
        let rows = self.find_spans(stage.world);
        let patches = if K::IS_MESH { self.patches.find(stage) } else { 0 };
        self.watch.prepare(if rows + patches > 0 { stage.views } else { &[] });

        let row_jobs = jobs_for(rows, stage.views.len());
        // Most of a patch is copied, which takes some times as long as a read.
        let patch_jobs = jobs_for(2 * BLOCK * patches, stage.views.len());
        self.busy_jobs = row_jobs + patch_jobs;
        self.jobs.resize_with(self.jobs.len().max(self.busy_jobs), Job::default);

        let share = |all: usize, number: usize, jobs: usize| all * number / jobs..all * (number + 1) / jobs;
        self.jobs[..self.busy_jobs].par_iter_mut().with_max_len(1).enumerate().for_each(|(number, job)| {
            job.start(stage.views.len(), with_ids);
            if number < row_jobs {
                let share = share(rows, number, row_jobs);
                for (index, span) in &self.spans {
                    let (start, end) = (span.start.max(share.start), span.end.min(share.end));
                    if start < end {
                        job.sweep(stage, &self.watch, *index, start - span.start..end - span.start);
                    }
                }
            } else if let Some(job) = K::of_meshes(job) {
                let share = share(patches, number - row_jobs, patch_jobs);
                self.patches.sweep(stage, &self.watch.sides, share, job);
            }
            job.finish();
        });
        self.patches.release();
        self.merge(stage.views.len());
    }

    fn merge(&mut self, views: usize) {
        let jobs = &self.jobs[..self.busy_jobs];
        self.problems.clear();
        self.problems.extend(jobs.iter().flat_map(|job| &job.problems).chain(&self.patches.problems));
        // Each view that may see an entity finds its fault.
        self.problems.sort_unstable();
        self.problems.dedup();

        self.numbering.count(jobs);
        self.lists.resize_with(self.lists.len().max(views), List::default);
        let views_a_task = if self.numbering.records > LEAST_ROWS { 1 } else { usize::MAX };
        let lists = self.lists[..views].par_iter_mut().with_min_len(views_a_task).enumerate();
        lists.for_each(|(view, list)| list.gather(&self.numbering, jobs, view));
    }
}

/// Past one for each thread, all get the same number, or most would wait for a last round.
/// Views call for more threads, but not for more rounds, since each job is merged for each view.
fn jobs_for(rows: usize, views: usize) -> usize {
    let threads = rayon::current_num_threads();
    let busy = (rows * (1 + views / VIEWS_A_READ)).div_ceil(LEAST_ROWS).min(threads);
    busy * (rows / (LEAST_ROWS * threads)).clamp(1, JOBS_PER_THREAD)
}

impl<K: Kind> Default for Sweep<K> {
    fn default() -> Self {
        Self {
            spans: Vec::new(),
            watch: Watch::default(),
            patches: Patches::default(),
            jobs: Vec::new(),
            busy_jobs: 0,
            numbering: Numbering::default(),
            lists: Vec::new(),
            problems: Vec::new(),
        }
    }
}
