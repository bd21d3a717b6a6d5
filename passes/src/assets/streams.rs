//! Packs a mesh's skinning weights, wind weights and sparse morph targets into the `Streams` of `specula::deform`.

use specula_ecs::{Influence, Mesh};

/// The header and the words, or `None` for a mesh that nothing can deform.
pub(super) fn pack(mesh: &Mesh) -> Option<Vec<u32>> {
    let influence =
        |one: &Influence| u32::from(one.joint) << 16 | (one.weight * f32::from(u16::MAX)).round() as u32;
    let mut words: Vec<_> = mesh.influences().flatten().map(influence).collect();
    let sway = words.len();
    words.extend_from_slice(bytemuck::cast_slice(mesh.sway()));

    let targets = words.len();
    words.resize(targets + 4 * mesh.morph_targets().len(), 0);
    for (header, target) in (targets..).step_by(4).zip(mesh.morph_targets()) {
        let lists = target.offsets.lists().map(bytemuck::cast_slice);
        let blocks = vertex_blocks(&target.vertices, mesh.vertex_count());
        for (start, part) in (header..).zip([blocks.as_flattened()].into_iter().chain(lists)) {
            words[start] = if part.is_empty() { 0 } else { words.len() as u32 };
            words.extend_from_slice(part);
        }
    }

    let surfaces = if mesh.surface_morphs().is_empty() { 0 } else { words.len() };
    if surfaces > 0 {
        words.resize(surfaces + mesh.morph_targets().len(), 0);
    }
    for (start, list) in (surfaces..).zip(mesh.surface_morphs()).filter(|(_, list)| !list.is_empty()) {
        words[start] = words.len() as u32;
        words.extend_from_slice(bytemuck::cast_slice(list));
    }

    let influences = sway / mesh.vertex_count();
    let header = [influences, sway, targets, surfaces].map(|count| count as u32);
    (!words.is_empty()).then(|| [&header[..], &words].concat())
}

/// An upper bound on the bytes that [`pack`] returns.
pub(super) fn max_bytes(mesh: &Mesh) -> usize {
    let rank_table = 8 * mesh.vertex_count().div_ceil(32);
    let targets = mesh.morph_targets().iter().map(|target| 20 + rank_table + 36 * target.vertices.len());
    let surfaces = mesh.surface_morphs().iter().map(|list| size_of_val(&list[..]));
    20 + 4 * mesh.influences().flatten().count()
        + size_of_val(mesh.sway())
        + targets.chain(surfaces).sum::<usize>()
}

/// A rank table. For each 32 vertices: a mask of the moved ones, and the number of moved vertices before them.
fn vertex_blocks(moved: &[u32], vertices: usize) -> Vec<[u32; 2]> {
    let mut blocks = vec![[0; 2]; vertices.div_ceil(32)];
    for (row, &vertex) in moved.iter().enumerate().rev() {
        let [mask, first_row] = &mut blocks[vertex as usize / 32];
        (*mask, *first_row) = (*mask | 1 << (vertex % 32), row as u32);
    }
    blocks
}
