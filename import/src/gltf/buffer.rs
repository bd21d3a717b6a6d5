//! A glTF buffer, read from its file range by range so that a large model is never in memory whole.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::{error::Outcome, reader::Blob};

pub(super) struct Buffer<'r> {
    file: Arc<dyn Blob + 'r>,
    /// The buffer's part of the file.
    range: Range<u64>,
    bytes_read: AtomicU64,
    /// Loaded once more than the buffer's size has been read, as when primitives share or interleave vertices.
    whole: OnceLock<Outcome<Vec<u8>>>,
}

impl<'r> Buffer<'r> {
    pub fn new(file: Arc<dyn Blob + 'r>, range: Range<u64>) -> Self {
        Self { file, range, bytes_read: 0.into(), whole: OnceLock::new() }
    }

    pub fn whole_file(file: Arc<dyn Blob + 'r>) -> Self {
        let size = file.size();
        Self::new(file, 0..size)
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Whether `length` bytes from `offset` on lie within the buffer.
    pub fn contains(&self, offset: usize, length: usize) -> bool {
        offset.checked_add(length).is_some_and(|end| end as u64 <= self.size())
    }

    /// The range must be one that the buffer [`contains`](Self::contains).
    pub fn read(&self, offset: usize, length: usize) -> Outcome<Cow<'_, [u8]>> {
        let read = |range| self.file.read(range).map_err(|error| error.to_string());
        if self.bytes_read.load(Relaxed) > self.size() {
            let whole = self.whole.get_or_init(|| read(self.range.clone()).map(Cow::into_owned));
            return Ok(whole.as_ref()?[offset..][..length].into());
        }
        let start = self.range.start + offset as u64;
        let bytes = read(start..start + length as u64)?;
        // A file that is in memory lends its bytes, which costs nothing.
        if let Cow::Owned(copy) = &bytes {
            self.bytes_read.fetch_add(copy.len() as u64, Relaxed);
        }
        Ok(bytes)
    }
}
