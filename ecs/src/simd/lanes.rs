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

/// Turns four floats of each lane's row into one vector for each of the four.
#[inline(always)]
pub(crate) fn load_transposed<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Floats<S>; 4] {
    let mut vectors = [Floats::<S>::splat(simd, 0.0); 4];
    for (index, vector) in vectors.iter_mut().enumerate() {
        let low = f32x4::load_array(simd, row(index));
        *vector = match Floats::<S>::LEN {
            4 => Floats::<S>::from_slice(simd, low.as_slice()),
            8 => Floats::<S>::from_slice(simd, low.combine(row(4 + index)).as_slice()),
            _ => {
                let high = f32x4::load_array(simd, row(8 + index)).combine(row(12 + index));
                Floats::<S>::from_slice(simd, low.combine(row(4 + index)).combine(high).as_slice())
            }
        };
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

/// A 4 x 4 transpose within each 128-bit block. Shuffles that stay in their block are the cheapest.
#[inline(always)]
fn transpose_blocks<S: Simd>(simd: S, [a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let (ab_low, ab_high) = (shuffle(simd, a, b, [0, 4, 1, 5]), shuffle(simd, a, b, [2, 6, 3, 7]));
    let (cd_low, cd_high) = (shuffle(simd, c, d, [0, 4, 1, 5]), shuffle(simd, c, d, [2, 6, 3, 7]));
    [
        shuffle(simd, ab_low, cd_low, [0, 1, 4, 5]),
        shuffle(simd, ab_low, cd_low, [2, 3, 6, 7]),
        shuffle(simd, ab_high, cd_high, [0, 1, 4, 5]),
        shuffle(simd, ab_high, cd_high, [2, 3, 6, 7]),
    ]
}

/// Within each 128-bit block, picks from the lanes of `a` (0 to 3) and of `b` (4 to 7).
#[inline(always)]
pub(crate) fn shuffle<S: Simd, V: SimdBase<S>>(simd: S, a: V, b: V, picks: [usize; 4]) -> V {
    V::from_fn(
        simd,
        #[inline(always)]
        |lane| {
            let (block, pick) = (lane / 4 * 4, picks[lane % 4]);
            if pick < 4 { a[block + pick] } else { b[block + pick - 4] }
        },
    )
}

/// Lends `work` each group of rows with its index. The last is padded with copies of the last row.
#[inline(always)]
pub(crate) fn for_each_group<T: Copy>(rows: &[T], mut work: impl FnMut(usize, &[T; GROUP])) {
    let mut padded;
    for (index, rows) in rows.chunks(GROUP).enumerate() {
        work(
            index,
            match rows.first_chunk() {
                Some(group) => group,
                None => {
                    padded = pad(rows);
                    &padded
                }
            },
        );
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
