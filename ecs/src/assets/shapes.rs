//! Built-in meshes, each centred on the origin.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use super::{mesh::Mesh, vertex::Vertex};

impl Mesh {
    /// A 1 x 1 square in XZ, facing +Y. The top of its texture lies toward -Z.
    pub fn quad() -> Self {
        Self::sheet(1, 1)
    }

    /// A subdivided [`quad`](Self::quad), with `across` cells along X and `down` along Z, and at least one.
    pub fn sheet(across: u32, down: u32) -> Self {
        patches(UVec2::new(across, down).max(UVec2::ONE), [face(Vec3::Y, 0.0)])
    }

    /// A unit cube, with the whole texture on each face.
    pub fn cube() -> Self {
        let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        patches(UVec2::ONE, normals.map(|normal| face(normal, 0.5)))
    }

    /// A sphere of diameter 1, accurate to a thousandth of that.
    pub fn sphere() -> Self {
        Self::uv_sphere(96, 48)
    }

    /// A UV sphere of diameter 1, with at least 3 segments and 2 rings.
    pub fn uv_sphere(segments: u32, rings: u32) -> Self {
        let point = |uv: Vec2| {
            // Angles are wrapped so that the seam and the poles close exactly.
            let (around, radius) = (TAU * uv.x.fract(), (PI * uv.y.fract()).sin());
            let normal = Vec3::new(-radius * around.sin(), (PI * uv.y).cos(), -radius * around.cos());
            let tangent = [-around.cos(), 0.0, around.sin(), 1.0];
            Vertex { tangent, ..Vertex::new(normal / 2.0, normal, uv) }
        };
        patches(UVec2::new(segments.max(3), rings.max(2)), [point])
    }
}

fn face(normal: Vec3, lift: f32) -> impl Fn(Vec2) -> Vertex {
    let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
    let right = normal.cross(down);
    move |uv| Vertex::new(normal * lift + right * (uv.x - 0.5) + down * (uv.y - 0.5), normal, uv)
}

/// Tessellates surfaces that are given as functions of their texture coordinates.
fn patches(cells: UVec2, surfaces: impl IntoIterator<Item = impl Fn(Vec2) -> Vertex>) -> Mesh {
    let grid = |size: UVec2| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)));
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for surface in surfaces {
        let (first, row) = (vertices.len() as u32, cells.x + 1);
        vertices.extend(grid(cells + 1).map(|at| surface(at.as_vec2() / cells.as_vec2())));
        for cell in grid(cells) {
            indices.extend([0, row, 1, 1, row, row + 1].map(|step| first + cell.y * row + cell.x + step));
        }
    }
    Mesh::new(vertices, indices).expect("a grid is a valid mesh")
}
