//! The memory budget of a load, which guards against decompression bombs.

use std::{
    fmt::Display,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::error::{Outcome, Warnings};

/// Every allocation that follows a count in a file is charged before it is made. Nothing is refunded.
pub(crate) struct Budget {
    limit: u64,
    left: AtomicU64,
    /// The error of the first charge that was refused.
    refusal: OnceLock<String>,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, left: limit.into(), refusal: OnceLock::new() }
    }

    /// A limit well above the decoded size of real files of this many bytes.
    pub fn for_files(bytes: u64) -> Self {
        const GIB: u64 = 1 << 30;
        Self::new(GIB + bytes.saturating_mul(256).min(15 * GIB))
    }

    /// Charges for the size that an image claims, before any of it is decoded.
    pub fn spend_image(&self, width: u32, height: u32, texel_size: usize) -> Outcome<()> {
        /// The longest side that GPUs take.
        const MAX_SIDE: u32 = 16384;
        if width.max(height) > MAX_SIDE {
            return Err(format!("it is {width} x {height}, and the limit is {MAX_SIDE} a side"));
        }
        self.spend(width as usize * height as usize, "texels", texel_size)
    }

    /// Charges for `count` items of `size` bytes each. `things` names them in the error.
    pub fn spend(&self, count: usize, things: &str, size: usize) -> Outcome<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).map(drop).map_err(|_| {
            let cause = format!(
                "{count} {things} go past the limit of {} MiB that it may unpack to",
                self.limit >> 20
            );
            self.refusal.get_or_init(|| cause.clone());
            cause
        })
    }

    /// Turns the failure of a `part` that a model can do without into a warning. A spent budget stays an error.
    pub fn or_warn<T>(
        &self,
        outcome: Outcome<T>,
        part: impl Display,
        warnings: &mut Warnings,
    ) -> Outcome<Option<T>> {
        match (outcome, self.refusal.get()) {
            (Ok(value), _) => Ok(Some(value)),
            (Err(_), Some(refusal)) => Err(refusal.clone()),
            (Err(cause), None) => {
                warnings.insert(format!("{part} is left out: {cause}"));
                Ok(None)
            }
        }
    }
}
