//! One frame's BVH, materials and lights on the GPU.

use glam::UVec4;
use specula_ecs::records::LightRecord;

/// The size of the BVH that a frame's rays are traced through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayStats {
    /// The instances of meshes in it.
    pub instances: usize,
    /// The instances that did not fit the device's limit for a storage buffer, even at their coarsest. Rays miss them.
    pub left_out: usize,
    /// The bytes of its buffer, and of the atlas of images.
    pub bytes: u64,
}

/// One frame's part of the assets. Later frames only append to its buffer.
pub(crate) struct RayScene {
    pub bvh: wgpu::Buffer,
    /// The buffer's first rows, which the frame must copy there.
    pub first_rows: Vec<UVec4>,
    pub materials: wgpu::Buffer,
    pub atlas: Option<wgpu::Texture>,
    pub lights: Vec<LightRecord>,
    pub has_decals: bool,
    /// The frames since anything that light depends on has changed.
    pub frames_at_rest: u32,
    pub stats: RayStats,
}
