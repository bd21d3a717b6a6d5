//! Packs a frame's tints into the one buffer of `specula::tint`.

use bytemuck::cast_slice;
use specula_ecs::Tint;
use specula_framegraph::{Buffer, Graph};

/// `numbers` has an entry for each mesh record.
pub(crate) fn upload(graph: &mut Graph<'_>, numbers: &[u32], tints: &[Tint]) -> Option<Buffer> {
    let words = || [&[numbers.len() as u32], numbers, cast_slice(tints)].concat();
    (!tints.is_empty()).then(|| graph.upload("tints", words()))
}
