//! The optional vertex streams for skinning, morph targets and wind.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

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
    pub(super) targets: Vec<MorphTarget>,
    pub(super) sway: Vec<Sway>,
    /// The bounds of the vertices that each joint moves, sorted by joint. Unused joints are left out.
    pub joint_bounds: Vec<(usize, Aabb)>,
    /// The bounds of each morph target's position offsets.
    pub target_bounds: Vec<Aabb>,
}
