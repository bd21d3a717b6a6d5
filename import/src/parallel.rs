//! Runs a load's decoding jobs on rayon's threads.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::error::Outcome;

/// The jobs' results, in order. The error is that of the first to fail in their order, not in time.
pub(crate) fn in_parallel<J: Sync, T: Send + Sync>(
    jobs: &[J],
    work: impl Fn(&J) -> Outcome<T> + Sync,
) -> Outcome<Vec<T>> {
    let results: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    for_each_index(jobs.len(), &|index| _ = results[index].set(work(&jobs[index])));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Not generic, so that rayon's machinery is compiled once. Each job is a task, since their sizes differ widely.
fn for_each_index(count: usize, job: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(job);
}
