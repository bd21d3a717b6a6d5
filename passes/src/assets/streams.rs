//! A mesh's influences, wind weights and morph targets, as the `Streams` of `specula::deform`.

use specula_ecs::{Influence, Mesh};

/// The header and the words, or `None` for a mesh that nothing can deform.
pub(super) fn pack(mesh: &Mesh) -> Option<Vec<u32>> {
    let influence =
        |one: &Influence| u32::from(one.joint) << 16 | (one.weight * f32::from(u16::MAX)).round() as u32;
    let mut words: Vec<_> = mesh.influences().flatten().map(influence).collect();
    let sway = words.len();
    words.extend_from_slice(bytemuck::cast_slice(mesh.sway()));

    let targets = words.len();
    words.resize(targets + 3 * mesh.morph_targets().len(), 0);
    let lists = mesh.morph_targets().iter().flat_map(|one| [&one.positions, &one.normals, &one.tangents]);
    for (start, list) in (targets..).zip(lists).filter(|(_, list)| !list.is_empty()) {
        words[start] = words.len() as u32;
        words.extend_from_slice(bytemuck::cast_slice(list));
    }

    let influences = sway / mesh.vertices().len();
    let header = [influences, sway, targets].map(|count| count as u32);
    (!words.is_empty()).then(|| [&header[..], &words].concat())
}
