//! Software prefetching. Culling is bound by memory, and the hardware prefetcher stops whenever a
//! thread turns from reading poses to writing records.

use std::ops::Range;

const CACHE_LINE: usize = 64;

/// Prefetches `count` rows from `first`, which may lie past the end of the column.
#[inline(always)]
pub(crate) fn prefetch_rows<T>(column: &[T], first: usize, count: usize) {
    let start = column.as_ptr().wrapping_add(first).addr();
    for offset in (0..count * size_of::<T>()).step_by(CACHE_LINE) {
        prefetch_line(start + offset);
    }
}

/// Prefetches one row, even if it straddles cache lines.
#[inline(always)]
pub(crate) fn prefetch_row<T>(column: &[T], row: usize) {
    ColumnAddress::of(column).prefetch(row);
}

/// The place of a column of any type, for prefetching it from a loop that is not generic over that type.
#[derive(Clone, Copy)]
pub(crate) struct ColumnAddress {
    start: usize,
    stride: usize,
}

impl ColumnAddress {
    #[inline(always)]
    pub fn of<T>(column: &[T]) -> Self {
        Self { start: column.as_ptr().addr(), stride: size_of::<T>() }
    }

    /// Prefetches each cache line of a row.
    #[inline(always)]
    pub fn prefetch(self, row: usize) {
        let start = self.start + row * self.stride;
        prefetch_line(start);
        if self.stride > size_of::<u64>() {
            prefetch_line(start + self.stride - 1);
            (CACHE_LINE..self.stride).step_by(CACHE_LINE).for_each(|offset| prefetch_line(start + offset));
        }
    }
}

/// Appends `count` items, and prefetches the memory of later ones: a store that misses the cache holds up all others.
///
/// Unlike `Vec::extend` it is always inlined, so `item` is compiled for the caller's instruction set.
#[inline(always)]
pub(crate) fn append_with<T>(list: &mut Vec<T>, count: usize, mut item: impl FnMut(usize) -> T) {
    const BYTES_AHEAD: usize = 2048;
    list.reserve(count);
    let spare = &mut list.spare_capacity_mut()[..count];
    let small = size_of::<T>() < CACHE_LINE;
    let ahead = BYTES_AHEAD / size_of::<T>().max(1);
    // Small items are prefetched apart, so that their loop can be vectorised.
    prefetch_rows(spare, ahead, if small { count } else { 0 });
    for index in 0..count {
        prefetch_rows(spare, ahead + index, usize::from(!small));
        spare[index].write(item(index));
    }
    // SAFETY: the loop has written this many items past the end.
    unsafe { list.set_len(list.len() + count) };
}

#[inline(always)]
fn prefetch_line(_address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that accepts any address, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(_address));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is a hint that accepts any address, and changes no state.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}

/// Prefetches a column a few cache lines at a time, from within each loop of the cull, so that memory
/// and arithmetic are both always busy. Requests made in bursts would only queue.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prefetcher {
    next: usize,
    end: usize,
}

impl Prefetcher {
    /// Sets the rows to prefetch. It continues from its position if that is among them.
    #[inline(always)]
    pub fn follow<T>(&mut self, column: &[T], rows: Range<usize>) {
        let [start, end] = [rows.start, rows.end].map(|row| column.as_ptr().wrapping_add(row).addr());
        *self = Self { next: if (start..=end).contains(&self.next) { self.next } else { start }, end };
    }

    /// Prefetches the next cache lines, unless it has reached the end of its rows.
    #[inline(always)]
    pub fn fetch_lines(&mut self, lines: usize) {
        if self.next < self.end {
            (0..lines).for_each(|line| prefetch_line(self.next + CACHE_LINE * line));
            self.next += CACHE_LINE * lines;
        }
    }
}
