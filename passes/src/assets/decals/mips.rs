//! An image and all its mips in one rectangle, with alpha multiplied in so that clear texels have no say.
//!
//! The first mip is on the left, and the others are stacked on its right, as `specula::decal` expects.

use glam::{UVec2, Vec4};
use rayon::prelude::*;
use specula_ecs::{ColorSpace, Image};

use crate::assets::codec::Codec;

/// The rectangle that an image of this size takes.
pub(super) fn room(size: UVec2) -> UVec2 {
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
pub(super) fn sheet(image: &Image, size: UVec2, space: ColorSpace) -> Vec<[u8; 4]> {
    let (room, (from, to)) = (room(size), (Codec::of(image.space()), Codec::of(space)));
    let mut sheet = vec![[0; 4]; room.element_product() as usize];
    let mut store = |mip_size: UVec2, texel: &(dyn Fn(usize) -> Vec4 + Sync)| {
        let Some(mip) = last_mip(size).checked_sub(last_mip(mip_size)) else { return };
        let (corner, width) = (mip_corner(size, mip), mip_size.x as usize);
        let rows = sheet.par_chunks_mut(room.x as usize).skip(corner.y as usize).take(mip_size.y as usize);
        rows.with_min_len(ROWS_A_TASK).enumerate().for_each(|(y, row)| {
            (0..width).for_each(|x| row[corner.x as usize + x] = to.encode(texel(y * width + x)));
        });
    };
    let first = |index: usize| from.premultiplied(image.texels().as_chunks().0[index]);
    store(image.size(), &first);
    let mut texels = Vec::new();
    for mip in 1..=last_mip(image.size()) {
        let finer = mip_size(image.size(), mip - 1);
        texels = if mip == 1 { halve(finer, first) } else { halve(finer, |index| texels[index]) };
        store(mip_size(finer, 1), &|index| texels[index]);
    }
    sheet
}

const ROWS_A_TASK: usize = 32;

/// The mean of the area that each texel stands for. Along an odd side that reaches into a third texel.
fn halve(finer: UVec2, texel: impl Fn(usize) -> Vec4 + Sync) -> Vec<Vec4> {
    let taps = |index: usize, side: u32| {
        let half = side as usize / 2;
        let shares = match side {
            1 => [1, 0, 0],
            _ if side.is_multiple_of(2) => [half, half, 0],
            _ => [half - index, half, index + 1],
        };
        (2 * index..)
            .zip(shares)
            .filter(|tap| tap.1 > 0)
            .map(move |(at, share)| (at, share as f32 / side as f32))
    };
    let size = mip_size(finer, 1);
    let mean = |index: usize| {
        let (x, y) = (index % size.x as usize, index / size.x as usize);
        let row =
            |y| taps(x, finer.x).map(|(x, share)| texel(y * finer.x as usize + x) * share).sum::<Vec4>();
        taps(y, finer.y).map(|(y, share)| row(y) * share).sum()
    };
    let indices = (0..size.element_product() as usize).into_par_iter();
    indices.with_min_len(ROWS_A_TASK * size.x as usize).map(mean).collect()
}
