//! A declared pass: what the executor needs beyond its edges.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Buffer, Name, Sampler, Uniform};
use crate::{Draws, Shader, readback::Sender};

pub(crate) struct Pass<'a> {
    pub name: Name,
    pub group: usize,
    /// What is bound to each of the shader's slots. The pass's own code binds the rest.
    pub bound: SmallVec<[Option<Bound>; 12]>,
    /// Bind groups that the caller made, with their indices.
    pub own_groups: Vec<(u32, wgpu::BindGroup)>,
    pub pipeline: Pipeline,
    pub work: Work<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Bound {
    /// An index into the graph's uses.
    Use(usize),
    Uniform(Uniform),
    Sampler(Sampler),
    Zero,
}

pub(crate) enum Work<'a> {
    Raster {
        shader: Shader,
        state: RasterState,
        draw: RasterWork<'a>,
    },
    /// With no `groups`, the pass's indirect buffer has them.
    Compute {
        shader: Shader,
        groups: Option<[u32; 3]>,
    },
    /// Only its attachment's load and store.
    Clear,
    ReadBack(Arc<Sender>),
}

/// Render pass state that is set before the draw.
#[derive(Default)]
pub(crate) struct RasterState {
    /// x, y, width and height.
    pub viewport: Option<[u32; 4]>,
    pub vertices: Vec<Buffer>,
    pub indices: Option<(Buffer, wgpu::IndexFormat)>,
}

pub(crate) enum RasterWork<'a> {
    /// The elements are indices if the pass has an index buffer, and otherwise vertices.
    Direct {
        elements: u32,
        instances: u32,
    },
    /// With a `count` buffer, `draws` is the maximum.
    Indirect {
        arguments: Buffer,
        draws: u32,
        count: Option<Buffer>,
    },
    Custom(Box<dyn Fn(&mut Draws<'_>) + 'a>),
}

impl Work<'_> {
    pub fn shader(&self) -> Option<&Shader> {
        match self {
            Self::Raster { shader, .. } | Self::Compute { shader, .. } => Some(shader),
            Self::Clear | Self::ReadBack(_) => None,
        }
    }
}

/// The state of a pipeline, less what follows from its shader and its attachments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pipeline {
    /// Topology and face culling.
    pub primitive: wgpu::PrimitiveState,
    /// For every colour attachment.
    pub blend: Option<wgpu::BlendState>,
    /// The layouts of the vertex buffers.
    pub vertex_buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    /// Moves the depth of triangles.
    pub depth_bias: wgpu::DepthBiasState,
    /// Leaves the fragment stage out.
    pub depth_only: bool,
    /// A bit for each colour attachment that keeps what it holds.
    pub unwritten: u8,
    pub(crate) depth_compare: Option<wgpu::CompareFunction>,
    /// The bits of each value.
    pub(crate) constants: SmallVec<[(&'static str, u64); 4]>,
}

impl Pipeline {
    /// Sets an `override`, if the shader has it. Each value makes a pipeline of its own.
    pub fn set_constant(&mut self, name: &'static str, value: impl Into<f64>) {
        self.constants.retain(|(other, _)| *other != name);
        self.constants.push((name, value.into().to_bits()));
    }
}
