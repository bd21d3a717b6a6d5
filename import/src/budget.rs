//! Caps the memory that a file can ask for, and with it the time.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::Outcome;

/// All that follows a count in a file is paid for before it is made. Nothing is paid back.
pub(crate) struct Budget {
    limit: u64,
    left: AtomicU64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, left: limit.into() }
    }

    /// Well above what real files of this size unpack to.
    pub fn for_files(bytes: u64) -> Self {
        const GIB: u64 = 1 << 30;
        Self::new(GIB + bytes.saturating_mul(256).min(15 * GIB))
    }

    /// Pays for `count` things of `size` bytes each.
    pub fn spend(&self, count: usize, things: &str, size: usize) -> Outcome<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).map(drop).map_err(|_| {
            format!("{count} {things} go past the limit of {} MiB that it may unpack to", self.limit >> 20)
        })
    }
}
