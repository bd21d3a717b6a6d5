//! Asks for memory ahead of its use. A sweep is bound by memory, and the processor's own guesses
//! stop whenever it turns to making records.

use std::ops::Range;

const LINE: usize = 64;

/// Starts to load the cache lines of `count` rows from `first`, which may lie past the end.
#[inline(always)]
pub(crate) fn rows<T>(column: &[T], first: usize, count: usize) {
    let start = column.as_ptr().wrapping_add(first).cast::<i8>();
    for offset in (0..count * size_of::<T>()).step_by(LINE) {
        line(start.wrapping_add(offset));
    }
}

/// Starts to load one row, wherever it lies in its cache lines.
#[inline(always)]
pub(crate) fn row<T>(column: &[T], row: usize) {
    rows(column, row, 1);
    if size_of::<T>() > align_of::<T>() {
        line(column.as_ptr().wrapping_add(row + 1).cast::<i8>().wrapping_sub(1));
    }
}

#[inline(always)]
fn line(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that accepts any address, and every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}

/// Asks for a column a few lines at a time, from within every loop of a sweep, so that memory and
/// arithmetic are both always busy. In bursts the requests would only queue up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trickle {
    next: usize,
    end: usize,
}

impl Trickle {
    /// Goes on from where it is if that is among these rows, and stops at their end.
    #[inline(always)]
    pub fn aim<T>(&mut self, column: &[T], rows: Range<usize>) {
        let [start, end] = [rows.start, rows.end].map(|row| column.as_ptr().wrapping_add(row).addr());
        *self = Self { next: if (start..=end).contains(&self.next) { self.next } else { start }, end };
    }

    #[inline(always)]
    pub fn drip(&mut self, lines: usize) {
        if self.next < self.end {
            (0..lines).for_each(|index| line(std::ptr::without_provenance(self.next + LINE * index)));
            self.next += LINE * lines;
        }
    }

    /// Catches up, where there was too little else to do.
    #[inline(always)]
    pub fn reach<T>(&mut self, column: &[T], row: usize) {
        while self.next < self.end.min(column.as_ptr().wrapping_add(row).addr()) {
            self.drip(4);
        }
    }
}
