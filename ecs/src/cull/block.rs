//! Rows are settled a block at a time: first which views see which, then their records.

use std::num::NonZeroU64;

use fearless_simd::{prelude::*, u8x64};

pub(crate) const LANES: usize = 16;
/// Enough rows for the few that are seen to fill vectors, and few enough to stay in the first cache.
pub(crate) const BLOCK: usize = LANES * LANES;
const WORDS: usize = BLOCK / 64;

/// A bit for each row of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowSet(pub [u64; WORDS]);

/// The numbers of some rows of a block, in order.
pub(crate) struct RowList {
    rows: [u8; BLOCK + 64],
    len: usize,
    /// None of `rows` that a vector has is greater.
    last: u8,
}

/// A vector's worth of a [`RowList`]. The lanes past its length repeat a row.
#[derive(Clone, Copy)]
pub struct Picks<'l> {
    first: usize,
    rows: &'l [u8; LANES],
    len: usize,
    last: u8,
}

/// Which views see which rows of a block.
#[derive(Default)]
pub(crate) struct Sightings {
    /// The row that the block starts with.
    pub first: usize,
    pub views: Vec<(usize, RowSet)>,
    /// The rows that get a record.
    pub any: RowSet,
    /// The same, once they are [`close`](Self::close)d.
    pub rows: RowList,
}

impl RowSet {
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        let word = |index: usize| u64::MAX.unbounded_shr((64 * index + 64).saturating_sub(count) as u32);
        Self(std::array::from_fn(word))
    }

    /// From the bits of each 16 rows.
    #[inline(always)]
    pub fn of_lanes(lanes: [u16; LANES]) -> Self {
        Self(bytemuck::cast::<_, [u64; WORDS]>(lanes.map(u16::to_le)).map(u64::from_le))
    }

    #[inline(always)]
    pub fn remove_if(&mut self, row: usize, condition: bool) {
        self.0[row / 64] &= !(u64::from(condition) << (row % 64));
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn with(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| operation(self.0[word], other.0[word])))
    }

    /// For each of its rows, how many come before it.
    #[inline(always)]
    pub fn ranks<S: Simd>(self, simd: S) -> [u8x64<S>; WORDS] {
        let (mut ranks, mut before) = ([lane_numbers(simd); WORDS], 0);
        for (ranks, word) in ranks.iter_mut().zip(self.0) {
            *ranks = (*ranks + before as u8).expand(SimdMask::from_bitmask(simd, word));
            before += word.count_ones();
        }
        ranks
    }
}

impl RowList {
    /// A loop over the list has one end that the processor cannot guess. One over the bits has four.
    #[inline(always)]
    pub fn of<S: Simd>(&mut self, simd: S, rows: RowSet) -> &Self {
        let mut len = 0;
        for (index, word) in rows.0.into_iter().enumerate() {
            let rows = (lane_numbers(simd) + 64 * index as u8).compress(SimdMask::from_bitmask(simd, word));
            rows.store_slice(&mut self.rows[len..][..64]);
            len += word.count_ones() as usize;
        }
        (self.len, self.last) = (len, self.rows[len.saturating_sub(1)]);
        self.rows[len..][..LANES].fill(self.last);
        self
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        self.rows[..self.len].iter().map(|&row| row.into())
    }

    /// Each 16 rows, of a block that starts at the row `first`.
    #[inline(always)]
    pub fn vectors(&self, first: usize) -> impl Iterator<Item = Picks<'_>> {
        let starts = (0..self.len).step_by(LANES).zip(self.rows.as_chunks().0);
        starts.map(move |(start, rows)| Picks {
            first,
            rows,
            len: (self.len - start).min(LANES),
            last: self.last,
        })
    }
}

impl Default for RowList {
    #[inline(always)]
    fn default() -> Self {
        Self { rows: [0; _], len: 0, last: 0 }
    }
}

impl Picks<'_> {
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// Their numbers in the archetype.
    #[inline(always)]
    pub(crate) fn rows(self) -> impl ExactSizeIterator<Item = usize> {
        self.rows[..self.len].iter().map(move |&row| self.first + usize::from(row))
    }

    /// Gives each lane's row of a column. A check of each would cost as much as the load.
    #[inline(always)]
    pub(crate) fn of<'c, T>(self, column: &'c [T]) -> impl Fn(usize) -> &'c T + Copy {
        let block = &column[self.first..][..=self.last.into()];
        // SAFETY: a list is in rising order and padded with its last row, which the slice ends with.
        move |lane| unsafe { block.get_unchecked(usize::from(self.rows[lane])) }
    }
}

impl Sightings {
    #[inline(always)]
    pub fn clear(&mut self, first: usize) {
        self.first = first;
        self.views.clear();
        self.any = RowSet::default();
    }

    #[inline(always)]
    pub fn add(&mut self, view: usize, rows: RowSet) {
        self.views.push((view, rows));
        self.any = self.any.with(rows, |any, rows| any | rows);
    }

    #[inline(always)]
    pub fn close<S: Simd>(&mut self, simd: S) {
        self.rows.of(simd, self.any);
    }
}

#[inline(always)]
fn lane_numbers<S: Simd>(simd: S) -> u8x64<S> {
    u8x64::from_fn(simd, |lane| lane as u8)
}

#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = NonZeroU64::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(bit as usize)
    })
}
