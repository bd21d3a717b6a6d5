//! Subsets of a block's rows, as bit masks and as lists.

use fearless_simd::{prelude::*, u8x64};

use crate::simd::{GROUP, set_bits};

/// The rows that go through each stage of the cull together: enough for the visible few to fill
/// vectors, and few enough to stay in the L1 cache.
pub(super) const BLOCK: usize = 256;

/// The groups of rows in a block.
pub(super) const GROUPS: usize = BLOCK / GROUP;

/// A bit for each row of a block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RowSet([u64; BLOCK / 64]);

/// Some rows of a block, in rising order.
pub(super) struct RowList {
    /// Padded with copies of the last row to a whole group.
    rows: [u8; BLOCK + 64],
    len: usize,
}

/// For each byte, the indices of its set bits, packed into the bytes of a word.
static BIT_INDICES: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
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

    /// From a mask for each group of rows.
    #[inline(always)]
    pub fn from_groups(groups: [u16; GROUPS]) -> Self {
        Self(bytemuck::cast::<_, [u64; BLOCK / 64]>(groups.map(u16::to_le)).map(u64::from_le))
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
        for (index, word) in words.into_iter().enumerate() {
            // Only the widest instruction set compresses bytes in one instruction.
            if S::u8s::LEN == 64 {
                let rows = u8x64::from_fn(simd, |lane| lane as u8) + 64 * index as u8;
                rows.compress(SimdMask::from_bitmask(simd, word)).store_slice(&mut self.rows[len..][..64]);
                len += word.count_ones() as usize;
                continue;
            }
            for (first, byte) in (64 * index as u8..=u8::MAX).step_by(8).zip(word.to_le_bytes()) {
                let rows = BIT_INDICES[usize::from(byte)] + u64::from_le_bytes([first; 8]);
                self.rows[len % BLOCK..][..8].copy_from_slice(&rows.to_le_bytes());
                len += byte.count_ones() as usize;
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

    /// For each group of the list, a function from a lane to its row of `block`.
    #[inline(always)]
    pub fn groups<'b, T>(&self, block: &'b [T]) -> impl Iterator<Item = impl Fn(usize) -> &'b T + Copy> {
        assert!(self.len == 0 || usize::from(self.rows[self.len - 1]) < block.len());
        let groups = self.rows.as_chunks::<GROUP>().0[..self.len.div_ceil(GROUP)].iter();
        // SAFETY: the list rises to its last row and is padded with that, and the assertion covers that row.
        groups.map(move |rows| move |lane: usize| unsafe { block.get_unchecked(usize::from(rows[lane])) })
    }
}

impl Default for RowList {
    #[inline(always)]
    fn default() -> Self {
        Self { rows: [0; _], len: 0 }
    }
}
