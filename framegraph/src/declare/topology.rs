//! All that the compiler sees of a graph: plain data, quick to compare with the last frame's.

use std::ops::Range;

use wgpu::{BufferUsages, TextureUsages};

use super::Part;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Topology {
    /// Each pass's part of `uses`.
    pub passes: Vec<Range<usize>>,
    pub uses: Vec<Use>,
    pub versions: Vec<Version>,
    pub resources: Vec<Node>,
}

/// One pass's use of one resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Use {
    pub pass: u32,
    pub resource: u32,
    /// The version that the pass finds.
    pub version: u32,
    pub access: Access,
    pub part: Part,
    /// It writes something that held nothing yet.
    pub fresh: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Version {
    pub resource: u32,
    pub writer: Option<u32>,
    pub overwriter: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    pub shape: Shape,
    /// Nobody sees it after the frame, so its memory can be reused.
    pub transient: bool,
}

/// Resources of one shape can share memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Texture(Layout),
    Buffer { capacity: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub format: wgpu::TextureFormat,
    pub size: [u32; 2],
    pub mips: u32,
    pub layers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Sample,
    Uniform,
    StorageRead,
    Index,
    Vertex,
    Indirect,
    DepthTest,
    ReadBack,
    /// Stores that may leave gaps, so what is fresh is cleared first.
    StorageWrite,
    /// Stores that the pass promises leave none.
    StorageFill,
    Color,
    Depth,
}

impl Topology {
    pub fn uses_of(&self, pass: usize) -> &[Use] {
        &self.uses[self.passes[pass].clone()]
    }
}

impl Access {
    pub fn attaches(self) -> bool {
        matches!(self, Self::Color | Self::Depth | Self::DepthTest)
    }

    pub fn is_draw_input(self) -> bool {
        matches!(self, Self::Index | Self::Vertex | Self::Indirect)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::StorageWrite | Self::StorageFill | Self::Color | Self::Depth)
    }

    pub fn buffer_usage(self) -> BufferUsages {
        match self {
            Self::Uniform => BufferUsages::UNIFORM,
            Self::Index => BufferUsages::INDEX,
            Self::Vertex => BufferUsages::VERTEX,
            Self::Indirect => BufferUsages::INDIRECT,
            Self::ReadBack => BufferUsages::COPY_SRC,
            _ => BufferUsages::STORAGE,
        }
    }
}

impl Use {
    /// Whether the executor clears before the pass, which an attachment does by itself.
    pub fn needs_clear(&self) -> bool {
        self.fresh && self.access == Access::StorageWrite
    }

    pub fn texture_usage(&self) -> TextureUsages {
        match self.access {
            Access::Sample => TextureUsages::TEXTURE_BINDING,
            Access::ReadBack => TextureUsages::COPY_SRC,
            _ if self.access.attaches() => TextureUsages::RENDER_ATTACHMENT,
            _ if self.needs_clear() => TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            _ => TextureUsages::STORAGE_BINDING,
        }
    }
}

impl Shape {
    /// Sizes round up to a power of two, so that changing counts keep their buffers and their plan.
    pub fn buffer(bytes: u64, limit: u64) -> Self {
        Self::Buffer { capacity: bytes.max(256).checked_next_power_of_two().unwrap_or(limit).min(limit) }
    }

    pub fn bytes(&self) -> u64 {
        match *self {
            Self::Buffer { capacity } => capacity,
            Self::Texture(layout) => {
                let mip = |mip| layout.extent().mip_level_size(mip, wgpu::TextureDimension::D2);
                (0..layout.mips).map(|level| layout.format.theoretical_memory_footprint(mip(level))).sum()
            }
        }
    }
}

impl Layout {
    pub fn extent(&self) -> wgpu::Extent3d {
        wgpu::Extent3d { width: self.size[0], height: self.size[1], depth_or_array_layers: self.layers }
    }
}
