//! Assets that exceed the device's limits.

use glam::{UVec2, Vec4};
use rayon::prelude::*;
use specula_ecs::{Handle, Image, Mesh, Panorama};

/// An asset past the device's limits, and its replacement in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum Oversized {
    #[error("an image of {} x {} is shrunk to {} x {} to fit the device", size.x, size.y, shrunk.x, shrunk.y)]
    Image { image: Handle<Image>, size: UVec2, shrunk: UVec2 },
    #[error("a panorama of {} x {} is shrunk to {} x {} to fit the device", size.x, size.y, shrunk.x, shrunk.y)]
    Panorama { panorama: Handle<Panorama>, size: UVec2, shrunk: UVec2 },
    #[error("a mesh is not drawn, since it needs a buffer of {bytes} bytes and the device allows {most}")]
    Mesh { mesh: Handle<Mesh>, bytes: u64, most: u64 },
}

/// The size that an image is shrunk to, by a whole factor, if a side exceeds the limit.
pub(super) fn shrunk_size(size: UVec2, max_side: u32) -> Option<UVec2> {
    let factor = size.max_element().div_ceil(max_side);
    (factor > 1).then(|| size.map(|side| side.div_ceil(factor)))
}

/// Downsamples an image with a box filter.
pub(super) fn resized<T: Send>(
    from: UVec2,
    to: UVec2,
    load: impl Fn(usize) -> Vec4 + Sync,
    store: impl Fn(Vec4) -> T + Sync,
) -> Vec<T> {
    let ([from_x, from_y], [to_x, to_y]) =
        (from.to_array().map(|n| n as usize), to.to_array().map(|n| n as usize));
    let span = |index: usize, from: usize, to: usize| index * from / to..(index + 1) * from / to;
    let mean = |index: usize| {
        let (columns, rows) = (span(index % to_x, from_x, to_x), span(index / to_x, from_y, to_y));
        let share = 1.0 / (columns.len() * rows.len()) as f32;
        store(
            rows.flat_map(|y| columns.clone().map(move |x| y * from_x + x)).map(|at| load(at) * share).sum(),
        )
    };
    (0..to_x * to_y).into_par_iter().map(mean).collect()
}
