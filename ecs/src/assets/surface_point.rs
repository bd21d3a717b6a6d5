//! Points on a mesh's triangles, at which the vertices' values are interpolated.

use std::ops::{Add, Mul};

use glam::Vec3;

use super::{mesh::Mesh, streams::Influence};

/// A point on one of a mesh's triangles.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint {
    /// The indices of the triangle's vertices.
    pub corners: [usize; 3],
    pub barycentrics: Vec3,
}

impl SurfacePoint {
    /// Interpolates a value that each vertex has.
    pub fn of<T: Mul<f32, Output = T> + Add<Output = T>>(&self, value: impl Fn(usize) -> T) -> T {
        interpolate(self.corners.map(value), self.barycentrics)
    }

    /// The interpolated weight of each joint that moves the point, by joint.
    pub fn influences(&self, mesh: &Mesh) -> impl Iterator<Item = Influence> {
        let of_corners = self.corners.iter().filter_map(|&corner| mesh.influences().nth(corner)).flatten();
        let mut joints: Vec<_> = of_corners.map(|influence| influence.joint).collect();
        joints.sort_unstable();
        joints.dedup();
        let influence = |joint| Influence { joint, weight: self.of(|corner| mesh.weight(corner, joint)) };
        joints.into_iter().map(influence).filter(|influence| influence.weight > 0.0)
    }
}

impl Mesh {
    /// The weight of a joint on a vertex.
    pub(super) fn weight(&self, vertex: usize, joint: u16) -> f32 {
        let influences = self.influences().nth(vertex).unwrap_or_default();
        influences.iter().filter(|influence| influence.joint == joint).map(|influence| influence.weight).sum()
    }
}

/// The barycentric interpolation of the values at a triangle's corners.
pub(crate) fn interpolate<T: Mul<f32, Output = T> + Add<Output = T>>([a, b, c]: [T; 3], weights: Vec3) -> T {
    a * weights.x + b * weights.y + c * weights.z
}
