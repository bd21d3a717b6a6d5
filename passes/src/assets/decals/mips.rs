//! Packs an image and all its mips into one rectangle. Alpha is premultiplied, so that clear texels do not bleed.
//!
//! The first mip is on the left, and the others are stacked on its right, as `specula::decal` expects.

use glam::{UVec2, Vec4};
use rayon::prelude::*;
use specula_ecs::{ColorSpace, Image};

use crate::assets::codec::Codec;

/// The size of the rectangle for an image of this size.
pub(super) fn footprint(size: UVec2) -> UVec2 {
    UVec2::new(size.x + mip_size(size, 1).x, size.y + last_mip(size))
}

pub(super) fn mip_size(size: UVec2, mip: u32) -> UVec2 {
    (size >> mip).max(UVec2::ONE)
}

fn last_mip(size: UVec2) -> u32 {
    size.max_element().ilog2()
}

fn mip_corner(size: UVec2, mip: u32) -> UVec2 {
    mip.checked_sub(1).map_or(UVec2::ZERO, |above| UVec2::new(size.x, size.y - (size.y >> above) + above))
}

/// The texels of that rectangle, in `space`. `size` is that of the image or of one of its mips.
pub(super) fn packed_mips(image: &Image, size: UVec2, space: ColorSpace) -> Vec<[u8; 4]> {
    let (footprint, (from, to)) = (footprint(size), (Codec::of(image.space()), Codec::of(space)));
    let mut packed_mips = vec![[0; 4]; footprint.element_product() as usize];
    let mut store = |mip_size: UVec2, texel: &(dyn Fn(usize) -> Vec4 + Sync)| {
        let Some(mip) = last_mip(size).checked_sub(last_mip(mip_size)) else { return };
        let (corner, width) = (mip_corner(size, mip), mip_size.x as usize);
        let rows = packed_mips
            .par_chunks_mut(footprint.x as usize)
            .skip(corner.y as usize)
            .take(mip_size.y as usize);
        rows.with_min_len(ROWS_PER_TASK).enumerate().for_each(|(y, row)| {
            (0..width).for_each(|x| row[corner.x as usize + x] = to.encode(texel(y * width + x)));
        });
    };
    let decoded = image.decoded();
    let first = |index: usize| from.premultiplied(decoded.as_chunks().0[index]);
    store(image.size(), &first);
    let mut texels = Vec::new();
    for mip in 1..=last_mip(image.size()) {
        let finer = mip_size(image.size(), mip - 1);
        texels = if mip == 1 { halve(finer, first) } else { halve(finer, |index| texels[index]) };
        store(mip_size(finer, 1), &|index| texels[index]);
    }
    packed_mips
}

const ROWS_PER_TASK: usize = 32;

/// Downsamples with a box filter. Along an odd side, a texel's area reaches into a third texel.
fn halve(finer: UVec2, texel: impl Fn(usize) -> Vec4 + Sync) -> Vec<Vec4> {
    let taps = |index: usize, side: u32| {
        let half = side as usize / 2;
        let weights = match side {
            1 => [1, 0, 0],
            _ if side.is_multiple_of(2) => [half, half, 0],
            _ => [half - index, half, index + 1],
        };
        (2 * index..)
            .zip(weights)
            .filter(|tap| tap.1 > 0)
            .map(move |(at, weight)| (at, weight as f32 / side as f32))
    };
    let size = mip_size(finer, 1);
    let mean = |index: usize| {
        let (x, y) = (index % size.x as usize, index / size.x as usize);
        let row =
            |y| taps(x, finer.x).map(|(x, weight)| texel(y * finer.x as usize + x) * weight).sum::<Vec4>();
        taps(y, finer.y).map(|(y, weight)| row(y) * weight).sum()
    };
    let indices = (0..size.element_product() as usize).into_par_iter();
    indices.with_min_len(ROWS_PER_TASK * size.x as usize).map(mean).collect()
}
