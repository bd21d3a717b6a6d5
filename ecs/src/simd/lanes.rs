//! Vectors of the native width, and transposes between rows of data and vector lanes.
//!
//! Kernels take rows in groups of 16, which is one vector with AVX-512, two with AVX2 and four with
//! NEON or SSE. They finish one vector before they start the next, so that it stays in registers.

use std::num::NonZeroU64;

use fearless_simd::{f32x4, prelude::*};

/// The number of rows in a group: the lanes of the widest vector.
pub(crate) const GROUP: usize = 16;

/// A vector of the native width.
pub(crate) type Floats<S> = <S as Simd>::f32s;

/// The number of lanes in a native vector.
#[inline(always)]
pub(crate) fn lane_count<S: Simd>(_: S) -> usize {
    Floats::<S>::LEN
}

/// The first lane of each native vector in a group.
#[inline(always)]
pub(crate) fn vector_starts<S: Simd>(_: S) -> impl Iterator<Item = usize> {
    (0..GROUP / Floats::<S>::LEN).map(|vector| vector * Floats::<S>::LEN)
}

/// Loads the vector of a group that starts at the lane `start`.
#[inline(always)]
pub(crate) fn load_lanes<S: Simd>(simd: S, group: &[f32; GROUP], start: usize) -> Floats<S> {
    Floats::<S>::from_slice(simd, &group[start..][..Floats::<S>::LEN])
}

/// Stores the vector of a group that starts at the lane `start`.
#[inline(always)]
pub(crate) fn store_lanes<S: Simd>(_: S, vector: Floats<S>, group: &mut [f32; GROUP], start: usize) {
    vector.store_slice(&mut group[start..][..Floats::<S>::LEN]);
}

/// Joins 128-bit blocks into a vector.
#[inline(always)]
pub(crate) fn from_blocks<S: Simd>(simd: S, block: impl Fn(usize) -> [f32; 4]) -> Floats<S> {
    let first = f32x4::load_array(simd, block(0));
    match Floats::<S>::LEN {
        4 => Floats::<S>::from_slice(simd, first.as_slice()),
        8 => Floats::<S>::from_slice(simd, first.combine(block(1)).as_slice()),
        _ => {
            let high = f32x4::load_array(simd, block(2)).combine(block(3));
            Floats::<S>::from_slice(simd, first.combine(block(1)).combine(high).as_slice())
        }
    }
}

/// Turns four floats of each lane's row into one vector for each of the four.
#[inline(always)]
pub(crate) fn load_transposed<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Floats<S>; 4] {
    let mut vectors = [Floats::<S>::splat(simd, 0.0); 4];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = from_blocks(
            simd,
            #[inline(always)]
            |block| row(4 * block + index),
        );
    }
    transpose_blocks(simd, vectors)
}

/// The inverse of [`load_transposed`]: passes each lane and its four floats to `store`.
#[inline(always)]
pub(crate) fn store_transposed<S: Simd>(
    simd: S,
    vectors: [Floats<S>; 4],
    mut store: impl FnMut(usize, [f32; 4]),
) {
    for (index, vector) in transpose_blocks(simd, vectors).iter().enumerate() {
        for (block, &row) in vector.as_slice().as_chunks().0.iter().enumerate() {
            store(4 * block + index, row);
        }
    }
}

/// A 4 x 4 transpose within each 128-bit block.
#[inline(always)]
pub(crate) fn transpose_blocks<S: Simd>(simd: S, [a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_blocks(simd, a, c), zip_blocks(simd, b, d));
    let ((x, y), (z, w)) = (zip_blocks(simd, ac_low, bd_low), zip_blocks(simd, ac_high, bd_high));
    [x, y, z, w]
}

/// Interleaves two vectors within each 128-bit block. On x86 the portable interleave, which crosses
/// blocks, takes twice the instructions.
#[inline(always)]
fn zip_blocks<S: Simd>(_simd: S, a: Floats<S>, b: Floats<S>) -> (Floats<S>, Floats<S>) {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        #[cfg(target_arch = "x86")]
        use std::arch::x86::*;
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::*;

        use fearless_simd::{f32x8, f32x16};

        macro_rules! unpack {
            ($vector:ident, $instruction:ident) => {{
                let (a, b) =
                    ($vector::from_slice(_simd, a.as_slice()), $vector::from_slice(_simd, b.as_slice()));
                // SAFETY: a native vector of this width proves that the processor has the instruction.
                let result = unsafe { $instruction(a.into(), b.into()) };
                Floats::<S>::from_slice(_simd, $vector::simd_from(_simd, result).as_slice())
            }};
        }
        match Floats::<S>::LEN {
            8 => return (unpack!(f32x8, _mm256_unpacklo_ps), unpack!(f32x8, _mm256_unpackhi_ps)),
            16 => return (unpack!(f32x16, _mm512_unpacklo_ps), unpack!(f32x16, _mm512_unpackhi_ps)),
            _ => {}
        }
    }
    a.interleave(b)
}

/// Lends `work` each group of rows with its index. The last is padded with copies of the last row.
#[inline(always)]
pub(crate) fn for_each_group<T: Copy>(rows: &[T], mut work: impl FnMut(usize, &[T; GROUP])) {
    let (whole, rest) = rows.as_chunks();
    let padded;
    let mut last: &[_] = &[];
    if !rest.is_empty() {
        padded = [pad(rest)];
        last = &padded;
    }
    let (mut groups, mut first) = (whole, 0);
    // An outer loop of two turns inlines `work` only once, and leaves the inner loop no test for the last group.
    loop {
        for (index, group) in (first..).zip(groups) {
            work(index, group);
        }
        if last.is_empty() {
            return;
        }
        (groups, first) = (std::mem::take(&mut last), whole.len());
    }
}

#[cold]
fn pad<T: Copy>(rows: &[T]) -> [T; GROUP] {
    std::array::from_fn(|lane| rows[lane.min(rows.len() - 1)])
}

/// The indices of the set bits, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = NonZeroU64::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(bit as usize)
    })
}
