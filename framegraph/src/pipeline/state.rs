//! The fixed-function state and the `override` constants of a pipeline.

use smallvec::SmallVec;

/// A pipeline's state, apart from its shader and its attachment formats.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pipeline {
    /// Topology and face culling.
    pub primitive: wgpu::PrimitiveState,
    /// The blend state of every colour attachment.
    pub blend: Option<wgpu::BlendState>,
    /// The layouts of the vertex buffers.
    pub vertex_buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    /// The depth bias.
    pub depth_bias: wgpu::DepthBiasState,
    /// Leaves the fragment stage out.
    pub depth_only: bool,
    /// A bit for each colour attachment whose write mask is empty.
    #[doc(alias("write_mask"))]
    pub unwritten: u8,
    pub(crate) depth_compare: Option<wgpu::CompareFunction>,
    /// Each `override`'s name, and the bits of its `f64` value.
    pub(crate) constants: SmallVec<[(&'static str, u64); 4]>,
}

impl Pipeline {
    /// Sets an `override`, if the shader has it. Each value makes a pipeline of its own.
    pub fn set_constant(&mut self, name: &'static str, value: impl Into<f64>) {
        self.constants.retain(|(other, _)| *other != name);
        self.constants.push((name, value.into().to_bits()));
    }
}
