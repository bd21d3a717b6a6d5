//! The error of a load, and helpers that add context to its cause.

use std::{
    collections::BTreeSet,
    fmt::Display,
    path::{Path, PathBuf},
};

/// A file that cannot be loaded: its path, the line where there is one, and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct Error {
    /// The file that was being read.
    pub path: PathBuf,
    /// The line in a scene file, counted from 1.
    pub line: Option<usize>,
    /// The fault, in words.
    pub cause: String,
}

/// Stands for the path of bytes that came with none.
pub(crate) const BYTES: &str = "(bytes)";

impl Error {
    pub(crate) fn in_bytes(cause: String) -> Self {
        Self::new(Path::new(BYTES), cause)
    }

    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }
}

/// Inside the crate an error is only its cause, until it reaches the code that knows the file.
pub(crate) type Outcome<T> = Result<T, String>;

/// A model's features that are not drawn as it asks, each named once.
pub(crate) type Warnings = BTreeSet<String>;

/// Prefixes each warning with the item that was being read.
pub(crate) fn prefixed(what: impl Display, warnings: Warnings) -> Warnings {
    warnings.iter().map(|warning| format!("{what}: {warning}")).collect()
}

pub(crate) trait Context<T> {
    /// Prefixes the cause with the item that was being read.
    fn within(self, what: impl Display) -> Outcome<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn within(self, what: impl Display) -> Outcome<T> {
        self.map_err(|cause| format!("{what}: {cause}"))
    }
}
