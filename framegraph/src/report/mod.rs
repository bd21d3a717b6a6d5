//! A planned frame as plain data, with the reason for each decision.

mod describe;
mod diff;
mod dot;
mod html;
mod json;
mod layout;
mod level;
mod pairing;
mod picture;
mod svg;
mod text;
mod tree;

pub(crate) use describe::describe;
pub use diff::{Change, Subject};
pub use json::ReadError;
pub use picture::Picture;
use serde::{Deserialize, Serialize};

/// The version of the JSON that [`Report::to_json`] writes.
pub const FORMAT_VERSION: u32 = 1;

/// One frame's graph. Passes, resources and groups refer to each other by their unique full names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// In the order of running, the dropped ones included.
    pub passes: Vec<Pass>,
    /// Those that some pass names.
    pub resources: Vec<Resource>,
    /// Each after the one that holds it.
    pub groups: Vec<Group>,
    /// Of the transient resources.
    pub memory: Memory,
    /// What the host adds, such as why an entity is not drawn.
    pub tables: Vec<Table>,
}

/// A node of the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    /// Unique.
    pub name: String,
    /// The innermost group that holds it.
    pub group: Option<String>,
    /// `raster`, `compute`, `clear` or `read_back`.
    pub kind: String,
    /// Whether it was dropped.
    pub culled: bool,
    /// Why it runs, or was dropped.
    pub why: String,
    /// What it only reads.
    pub reads: Vec<Use>,
    /// What it writes, over the version before.
    pub writes: Vec<Use>,
    /// The edges that end here.
    pub after: Vec<Edge>,
    /// Microseconds to record it, in a capture.
    pub cpu_us: Option<f64>,
    /// Microseconds on the GPU, in a capture on a device with timestamps.
    pub gpu_us: Option<f64>,
}

/// A pass's use of a resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    /// Its name.
    pub resource: String,
    /// The version that is read, or that the write makes. Version 0 is what the frame starts with.
    pub version: u32,
    /// `sample`, `uniform`, `storage`, `index`, `vertex`, `indirect`, `depth_test`, `read_back`, `color` or `depth`.
    pub access: String,
    /// Its name in the WGSL.
    pub binding: Option<String>,
    /// The one mip that is used, of a texture with several.
    pub mip: Option<u32>,
    /// The one layer that is used, of a texture with several.
    pub layer: Option<u32>,
    /// `clear`, `load` or `none`, for a live write.
    pub load: Option<Decision>,
    /// `store` or `discard`, for a live attachment.
    pub store: Option<Decision>,
    /// The texture after the pass, in a capture. JSON leaves them out.
    #[serde(skip)]
    pub pictures: Vec<Picture>,
}

/// A choice of the compiler's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// What it chose.
    pub op: String,
    /// And why.
    pub why: String,
}

/// Why a pass waits for another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    /// The earlier pass.
    pub pass: String,
    /// What both use.
    pub resource: String,
    /// True if the earlier pass wrote it; false if it only reads what the later one overwrites.
    pub data: bool,
}

/// A texture or a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    /// Unique.
    pub name: String,
    /// The innermost group that holds it.
    pub group: Option<String>,
    /// `transient`, `upload`, `imported`, `exported`, `persistent` or `history`.
    pub origin: String,
    /// `None` for a buffer.
    pub texture: Option<TextureShape>,
    /// The memory that it needs by itself; 0 if no live pass uses it.
    pub bytes: u64,
    /// wgpu's usage flags, as its live passes need them.
    pub usage: Vec<String>,
    /// The places in [`Report::passes`] of its first and last live use.
    pub lifetime: Option<[usize; 2]>,
    /// Resources with the same number share memory.
    pub allocation: Option<usize>,
    /// Why it shares memory, or does not.
    pub why: String,
}

/// What two textures must have in common to share memory. Buffers must have the same `bytes`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are `TextureDesc`'s")]
pub struct TextureShape {
    pub format: String,
    pub size: [u32; 2],
    pub mips: u32,
    pub layers: u32,
}

/// Passes and resources that belong together, such as a view's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// Unique.
    pub name: String,
    /// The group that holds it.
    pub parent: Option<String>,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// As planned.
    pub with_reuse: u64,
    /// If each resource had its own.
    pub without_reuse: u64,
}

/// Text in rows and columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// What it tells.
    pub title: String,
    /// The headings.
    pub columns: Vec<String>,
    /// A cell for each column.
    pub rows: Vec<Vec<String>>,
}

impl Report {
    /// The pass of this full name.
    pub fn pass(&self, name: &str) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.name == name)
    }

    /// The resource of this full name.
    pub fn resource(&self, name: &str) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.name == name)
    }
}
