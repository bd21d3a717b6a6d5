//! Shares a kind's rows out among threads, and merges what they found.

use std::ops::Range;

use hecs::{Entity, World};
use rayon::prelude::*;

use super::{Kind, job::Job};
use crate::{Assets, Hidden, Poses, Problem, View};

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

/// The instances of one draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch<Key> {
    /// What they share.
    pub key: Key,
    /// A part of [`Sweep::instances`].
    pub instances: Range<u32>,
}

/// The visible entities of one kind: a record of each, and for each view a list of record numbers.
///
/// Its memory is kept from run to run, and its result does not depend on the number of threads.
pub struct Sweep<K: Kind> {
    /// Which of the world's archetypes have the kind, and their rows counted end to end.
    spans: Vec<(usize, Range<usize>)>,
    jobs: Vec<Job<K>>,
    busy_jobs: usize,
    /// The number of each job's first record.
    first_records: Vec<u32>,
    /// Every job's batches, in the order of drawing.
    runs: Vec<Run<K::Key>>,
    lists: Vec<List<K::Key>>,
    problems: Vec<Problem>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run<Key> {
    key: Key,
    job: usize,
    batch: usize,
    first_record: u32,
}

struct List<Key> {
    instances: Vec<u32>,
    batches: Vec<Batch<Key>>,
}

/// Waking a thread for fewer rows takes longer than sweeping them.
const LEAST_ROWS: usize = 16_384;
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
        // SAFETY: the ids are from rows of this world, which is still borrowed, so their entities are alive.
        ids.map(|&id| unsafe { stage.world.find_entity_from_id(id) }).collect()
    }

    fn share_out(&mut self, stage: &Stage<'_>, with_ids: bool) {
        let rows = self.find_spans(stage.world);
        self.busy_jobs = rows.div_ceil(LEAST_ROWS).min(JOBS_PER_THREAD * rayon::current_num_threads());
        self.jobs.resize_with(self.jobs.len().max(self.busy_jobs), Job::default);

        let (spans, count) = (&self.spans, self.busy_jobs);
        self.jobs[..count].par_iter_mut().with_max_len(1).enumerate().for_each(|(number, job)| {
            let share = rows * number / count..rows * (number + 1) / count;
            job.start(stage.views.len());
            job.ids = with_ids.then(Vec::new);
            for (index, span) in spans {
                let (start, end) = (span.start.max(share.start), span.end.min(share.end));
                if let Some(archetype) = stage.world.archetypes().nth(*index).filter(|_| start < end) {
                    job.sweep(stage, *index, archetype, start - span.start..end - span.start);
                }
            }
            job.finish();
        });
        self.merge(stage.views.len());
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
        let job = self.first_records.partition_point(|&first| first <= number) - 1;
        &self.jobs[job].records[(number - self.first_records[job]) as usize]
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

    fn merge(&mut self, views: usize) {
        let jobs = &self.jobs[..self.busy_jobs];
        self.problems.clear();
        self.problems.extend(jobs.iter().flat_map(|job| &job.problems));
        self.runs.clear();
        self.first_records.clear();
        let mut first_record = 0;
        for (job, Job { keys, records, .. }) in jobs.iter().enumerate() {
            self.runs.extend(keys.iter().enumerate().map(|(batch, &key)| Run {
                key,
                job,
                batch,
                first_record,
            }));
            self.first_records.push(first_record);
            first_record += records.len() as u32;
        }
        self.runs.sort_unstable();

        let empty = || List { instances: Vec::new(), batches: Vec::new() };
        self.lists.resize_with(self.lists.len().max(views), empty);
        let views_a_task = if first_record as usize > LEAST_ROWS { 1 } else { usize::MAX };
        let lists = self.lists[..views].par_iter_mut().with_min_len(views_a_task).enumerate();
        lists.for_each(|(view, list)| list.gather(&self.runs, jobs, view));
    }
}

impl<Key: Copy + Eq> List<Key> {
    fn gather<K: Kind>(&mut self, runs: &[Run<Key>], jobs: &[Job<K>], view: usize) {
        self.instances.clear();
        self.batches.clear();
        for same_key in runs.chunk_by(|a, b| a.key == b.key) {
            let start = self.instances.len() as u32;
            for run in same_key {
                let sight = &jobs[run.job].sights[view];
                let from = run.batch.checked_sub(1).map_or(0, |before| sight.ends[before]);
                let records = &sight.grouped[from as usize..sight.ends[run.batch] as usize];
                self.instances.extend(records.iter().map(|record| record + run.first_record));
            }
            let instances = start..self.instances.len() as u32;
            if !instances.is_empty() {
                self.batches.push(Batch { key: same_key[0].key, instances });
            }
        }
    }
}

impl<K: Kind> Default for Sweep<K> {
    fn default() -> Self {
        Self {
            spans: Vec::new(),
            jobs: Vec::new(),
            busy_jobs: 0,
            first_records: Vec::new(),
            runs: Vec::new(),
            lists: Vec::new(),
            problems: Vec::new(),
        }
    }
}
