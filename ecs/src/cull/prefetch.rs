//! Asks for memory ahead of its use. A sweep is bound by memory, and the processor's own guesses
//! stop whenever it turns to making records.

/// Starts to load the cache lines of `count` rows from `first`, which may lie past the end.
#[inline(always)]
pub(crate) fn rows<T>(column: &[T], first: usize, count: usize) {
    let start = column.as_ptr().wrapping_add(first).cast::<i8>();
    for offset in (0..count * size_of::<T>()).step_by(64) {
        line(start.wrapping_add(offset));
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
