//! Subsets of a block's rows, as bit masks and as lists.

use fearless_simd::{prelude::*, u16x8, u16x32};

use crate::simd::{Floats, GROUP, set_bits};

/// The rows that go through each stage of the cull together: enough for the visible few to fill
/// vectors, and few enough to stay in the L1 cache.
pub(super) const BLOCK: usize = 1024;

/// The groups of rows in a block.
pub(super) const GROUPS: usize = BLOCK / GROUP;

/// A bit for each row of a block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RowSet([u64; BLOCK / 64]);

/// Some rows of a block, in rising order.
pub(super) struct RowList {
    /// Padded with copies of the last row to a whole group.
    rows: [u16; BLOCK + 32],
    len: usize,
}

/// For each byte, the indices of its set bits.
static BIT_INDICES: [[u16; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros() as u16;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    table
};

impl RowSet {
    /// The first `count` rows.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        let word = |index: usize| u64::MAX.unbounded_shr((64 * index + 64).saturating_sub(count) as u32);
        Self(std::array::from_fn(word))
    }

    /// From a mask for each group, with its low byte first.
    #[inline(always)]
    pub fn from_groups(masks: [[u8; 2]; GROUPS]) -> Self {
        Self(bytemuck::cast::<_, [u64; BLOCK / 64]>(masks).map(u64::from_le))
    }

    /// Adds the rows `first + bit` for the set bits, which must not cross a multiple of 64.
    #[inline(always)]
    pub fn insert_bits(&mut self, first: usize, bits: u64) {
        self.0[first / 64] |= bits << (first % 64);
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline(always)]
    pub fn difference(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[inline(always)]
    pub fn remove_if(&mut self, row: usize, condition: bool) {
        self.0[row / 64] &= !(u64::from(condition) << (row % 64));
    }

    /// Removes the lowest row. For a sparse set this is cheaper than a [`RowList`].
    #[inline(always)]
    pub fn pop_first(&mut self) -> Option<usize> {
        let occupied = (0..self.0.len()).fold(0, |mask, word| mask | u64::from(self.0[word] != 0) << word);
        let word = set_bits(occupied).next()?;
        let bit = self.0[word].trailing_zeros() as usize;
        self.0[word] &= self.0[word] - 1;
        Some(64 * word + bit)
    }
}

impl RowList {
    /// Lists the rows of a set without a branch for each, which could not be predicted.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, RowSet(words): RowSet) -> &Self {
        let mut len = 0;
        // Only the widest instruction set compresses a vector in one instruction.
        if S::u16s::LEN == 32 {
            let mut rows = u16x32::from_fn(simd, |lane| lane as u16);
            for bits in words.into_iter().flat_map(|word| [word as u32, (word >> 32) as u32]) {
                rows.compress(SimdMask::from_bitmask(simd, bits.into()))
                    .store_slice(&mut self.rows[len..][..32]);
                (len, rows) = (len + bits.count_ones() as usize, rows + 32);
            }
        } else {
            let mut first = u16x8::splat(simd, 0);
            for bytes in &words.map(u64::to_le_bytes) {
                if *bytes == [0; 8] {
                    first += 64;
                    continue;
                }
                let (rows, mut count) = (&mut self.rows[len..][..64], 0);
                for byte in bytes.iter().map(|&byte| usize::from(byte)) {
                    (first + u16x8::load_array_ref(simd, &BIT_INDICES[byte]))
                        .store_slice(&mut rows[count..][..8]);
                    (count, first) = (count + byte.count_ones() as usize, first + 8);
                }
                len += count;
            }
        }
        let last = self.rows[len.saturating_sub(1)];
        self.rows[len..][..GROUP].fill(last);
        self.len = len;
        self
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> usize {
        self.rows[index % BLOCK].into()
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        self.rows[..self.len].iter().map(|&row| row.into())
    }

    /// For each native vector of the list: its rows, and a function from a lane to its row of `block`.
    #[inline(always)]
    pub fn vectors<'b, S: Simd, T>(
        &self,
        _: S,
        block: &'b [T],
    ) -> impl Iterator<Item = (&[u16], impl Fn(usize) -> &'b T + Copy)> {
        assert!(self.len == 0 || usize::from(self.rows[self.len - 1]) < block.len());
        let vectors = self.rows[..self.len.next_multiple_of(Floats::<S>::LEN)].chunks_exact(Floats::<S>::LEN);
        vectors.map(move |rows| {
            // SAFETY: the list rises to its last row and is padded with that, and the assertion covers that row.
            (rows, move |lane: usize| unsafe { block.get_unchecked(usize::from(rows[lane])) })
        })
    }
}

impl Default for RowList {
    #[inline(always)]
    fn default() -> Self {
        Self { rows: [0; _], len: 0 }
    }
}
