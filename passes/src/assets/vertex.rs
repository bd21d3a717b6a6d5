//! The quantised vertex formats. `specula::mesh` decodes them.
//!
//! A vertex is 28 bytes: a position stream that depth-only passes read alone, and the shading attributes.
//! Meshes with vertex colours or more sets of coordinates have a third stream of 24 bytes.
//! Positions and coordinates stay 32-bit floats, so that meshes which touch never crack and repeated textures never swim.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use half::f16;
use specula_ecs::Vertex;
use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array};

/// One instance of a draw: indices into the frame's records, the material table, the pass's draws and the pass's views.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub record: u32,
    pub material: u32,
    pub draw: u32,
    pub view: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Attributes {
    /// Octahedral, 16 bits an axis.
    normal: u32,
    /// Octahedral, 14 bits an axis, and then flags.
    tangent: u32,
    uv: Vec2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Extras {
    second_uv: Vec2,
    color: [f16; 4],
    third_uv: Vec2,
}

const NO_NORMAL: u32 = 0x8000_8000;
const HAS_TANGENT: u32 = 1 << 28;
const LEFT_HANDED: u32 = 1 << 29;
/// With no extras, the second coordinates are the first if this is set, and otherwise zero.
const SAME_UV: u32 = 1 << 30;

const fn stream<T>(attributes: &'static [VertexAttribute]) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes,
    })
}

/// Instances, positions, attributes and extras, for a mesh without extras and for one with them. The first binds its
/// attributes again in their place, and the shader ignores them.
pub(crate) const VERTEX_BUFFERS: [&[Option<VertexBufferLayout<'_>>]; 2] = [
    &with_extras(stream::<Attributes>(&[EXTRAS[0], EXTRAS[1], VertexAttribute { offset: 0, ..EXTRAS[2] }])),
    &with_extras(stream::<Extras>(&EXTRAS)),
];

const EXTRAS: [VertexAttribute; 3] = vertex_attr_array![4 => Float32x2, 5 => Float16x4, 6 => Float32x2];

const fn with_extras(
    extras: Option<VertexBufferLayout<'static>>,
) -> [Option<VertexBufferLayout<'static>>; 4] {
    [
        Some(VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: VertexStepMode::Instance,
            attributes: &const { vertex_attr_array![0 => Uint32x4] },
        }),
        stream::<Vec3>(&const { vertex_attr_array![1 => Float32x3] }),
        stream::<Attributes>(&const { vertex_attr_array![2 => Uint32x2, 3 => Float32x2] }),
        extras,
    ]
}

/// The bytes of a vertex in each stream, with extras.
pub(super) const STRIDES: [u64; 3] =
    [size_of::<Vec3>() as u64, size_of::<Attributes>() as u64, size_of::<Extras>() as u64];

pub(super) fn has_extras(vertex: &Vertex) -> bool {
    vertex.color != [1.0; 4]
        || vertex.third_uv != Vec2::ZERO
        || (vertex.uv[1] != vertex.uv[0] && vertex.uv[1] != Vec2::ZERO)
}

pub(super) fn packed_normal(normal: Vec3) -> u32 {
    octahedral(normal, 16).unwrap_or(NO_NORMAL)
}

impl From<&Vertex> for Attributes {
    fn from(vertex: &Vertex) -> Self {
        let (tangent, sign) = (Vec4::from(vertex.tangent).truncate(), vertex.tangent[3]);
        let handedness = if sign < 0.0 { HAS_TANGENT | LEFT_HANDED } else { HAS_TANGENT };
        let tangent = octahedral(tangent, 14).filter(|_| sign != 0.0).map_or(0, |bits| bits | handedness);
        Self {
            normal: packed_normal(vertex.normal),
            tangent: tangent | if vertex.uv[1] == vertex.uv[0] { SAME_UV } else { 0 },
            uv: vertex.uv[0],
        }
    }
}

impl From<&Vertex> for Extras {
    fn from(vertex: &Vertex) -> Self {
        let half = |channel: f32| f16::from_f32(channel).clamp(f16::MIN, f16::MAX);
        Self { second_uv: vertex.uv[1], color: vertex.color.map(half), third_uv: vertex.third_uv }
    }
}

/// A direction as two signed normalised integers, as `to_octahedron` in `specula::math` maps it. `None` for zero.
fn octahedral(direction: Vec3, bits: u32) -> Option<u32> {
    let on = Some(direction / direction.abs().element_sum()).filter(|on| on.is_finite())?;
    let square = if on.y >= 0.0 { on.xz() } else { (1.0 - on.zx().abs()).copysign(on.xz()) };
    let [x, y] = (square * ((1 << (bits - 1)) - 1) as f32).round().as_ivec2().as_uvec2().to_array();
    let mask = (1 << bits) - 1;
    Some(x & mask | (y & mask) << bits)
}
