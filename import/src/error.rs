//! A file that cannot be read.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

/// The file, the line where there is one, and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct Error {
    /// The file that was being read.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
    /// What is wrong with it.
    pub cause: String,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }
}

/// Inside the crate an error is its cause, until it reaches the code that knows the file.
pub(crate) type Outcome<T> = Result<T, String>;

pub(crate) trait Context<T> {
    /// Puts what was being read ahead of the cause.
    fn within(self, what: impl Display) -> Outcome<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn within(self, what: impl Display) -> Outcome<T> {
        self.map_err(|cause| format!("{what}: {cause}"))
    }
}

/// Does the jobs in parallel. The error is that of the first to fail in their order, not in time.
pub(crate) fn in_parallel<J: Send, T: Send>(
    jobs: impl IntoIterator<Item = J>,
    work: impl Fn(J) -> Outcome<T> + Send + Sync,
) -> Outcome<Vec<T>> {
    // One at a time, since their sizes differ widely.
    let outcomes: Vec<_> = Vec::from_iter(jobs).into_par_iter().with_max_len(1).map(work).collect();
    outcomes.into_iter().collect()
}
