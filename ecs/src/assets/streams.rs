//! The optional vertex streams for skinning, morph targets and wind.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::geometry::Aabb;

/// The weight of one joint of a [`Skin`](crate::Skin) on one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// The joint's index in the skin.
    pub joint: u16,
    /// The weight, relative to the vertex's other weights.
    pub weight: f32,
}

/// A morph target: the offsets that a weight of 1 in [`MorphWeights`](crate::MorphWeights) adds.
///
/// Each list is empty, or has a value for each vertex.
#[doc(alias = "blend shape")]
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are the vertex's")]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// A morph target that lists only the vertices which it moves. Meshes keep every target in this form.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SparseMorphTarget {
    /// The indices of the moved vertices, in ascending order.
    pub vertices: Vec<u32>,
    /// Their offsets. Each list is empty, or has a value for each of `vertices`.
    pub offsets: MorphTarget,
}

impl MorphTarget {
    /// The offsets of positions, normals and tangents.
    pub fn lists(&self) -> [&[Vec3]; 3] {
        [&self.positions, &self.normals, &self.tangents]
    }

    /// The offsets in these rows. A list that is left with only zeroes is dropped.
    fn select(&self, rows: &[u32]) -> Self {
        let [positions, normals, tangents] = self.lists().map(|list| {
            let offsets: Vec<_> = rows.iter().filter_map(|&row| list.get(row as usize).copied()).collect();
            if offsets.iter().all(|&offset| offset == Vec3::ZERO) { Vec::new() } else { offsets }
        });
        Self { positions, normals, tangents }
    }
}

impl From<&MorphTarget> for SparseMorphTarget {
    /// Leaves out the vertices whose offsets are all zero.
    fn from(dense: &MorphTarget) -> Self {
        let lists = dense.lists();
        let moves = |&vertex: &u32| {
            lists.iter().any(|list| list.get(vertex as usize).is_some_and(|&by| by != Vec3::ZERO))
        };
        let count = lists.map(<[Vec3]>::len).into_iter().max().unwrap_or(0);
        let vertices: Vec<_> = (0..count as u32).filter(moves).collect();
        Self { offsets: dense.select(&vertices), vertices }
    }
}

impl SparseMorphTarget {
    /// The target for a mesh whose vertices are renumbered. A vertex that maps to `None` is left out.
    pub fn remapped(&self, new_index: impl Fn(u32) -> Option<u32>) -> Self {
        let rows =
            self.vertices.iter().zip(0u32..).filter_map(|(&vertex, row)| Some((new_index(vertex)?, row)));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_unstable();
        let (vertices, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Self { vertices, offsets: self.offsets.select(&rows) }
    }
}

/// The offsets that a morph target adds to one vertex's colour and coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the vertex's")]
pub struct SurfaceOffset {
    pub color: [f32; 4],
    pub uv: [Vec2; 2],
}

/// The weight of [`Wind`](crate::Wind) on one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sway {
    /// From 0 to 1.
    pub weight: f32,
    /// The weight's gradient along the surface, from which the shader bends the normal.
    pub gradient: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Streams {
    pub(super) influences: Vec<Influence>,
    pub(super) targets: Vec<SparseMorphTarget>,
    /// Empty, or for each morph target a list that is empty or has a value for each vertex.
    pub(super) surface_offsets: Vec<Vec<SurfaceOffset>>,
    pub(super) sway: Vec<Sway>,
    /// The bounds of the vertices that each joint moves, sorted by joint. Unused joints are left out.
    pub joint_bounds: Vec<(usize, Aabb)>,
    /// The bounds of each morph target's position offsets.
    pub target_bounds: Vec<Aabb>,
}
