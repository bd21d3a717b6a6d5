//! The vertex format of meshes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

/// A vertex with glTF's attributes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// The position, in object space.
    pub position: Vec3,
    /// The normal. Zero selects the triangle's own normal, for flat shading.
    pub normal: Vec3,
    /// The tangent, with the bitangent's sign last. Zero derives it from the direction in which u grows.
    pub tangent: [f32; 4],
    /// Two UV sets, with the origin at the image's top left.
    pub uv: [Vec2; 2],
    /// A third UV set, which few meshes have.
    pub third_uv: Vec2,
    /// Linear RGBA, which multiplies the material's.
    pub color: [f32; 4],
}

impl Vertex {
    /// A white vertex.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, tangent: [0.0; 4], uv: [uv; 2], third_uv: Vec2::ZERO, color: [1.0; 4] }
    }

    /// The coordinates of UV set 0, 1 or 2.
    pub fn uv_set(&self, set: usize) -> Vec2 {
        [self.uv[0], self.uv[1], self.third_uv][set]
    }

    /// Resets attributes that are not finite. Exporters leave NaN at degenerate triangles, and a NaN would
    /// spread through the lighting.
    pub(super) fn sanitize(&mut self) {
        let finite = |four: [f32; 4]| Some(four).filter(|&four| Vec4::from(four).is_finite());
        self.normal = if self.normal.is_finite() { self.normal } else { Vec3::ZERO };
        self.uv
            .iter_mut()
            .chain([&mut self.third_uv])
            .filter(|uv| !uv.is_finite())
            .for_each(|uv| *uv = Vec2::ZERO);
        self.tangent = finite(self.tangent).unwrap_or([0.0; 4]);
        self.color = finite(self.color).unwrap_or([1.0; 4]);
    }
}
