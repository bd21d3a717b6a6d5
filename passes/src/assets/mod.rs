//! Meshes, materials and images on the GPU: a cache that follows every edit of the asset store, and its snapshots.

pub(crate) mod attachments;
mod brdf_table;
mod cache;
mod codec;
mod decals;
pub(crate) mod factors;
mod image;
mod material;
mod mesh;
pub(crate) mod mipmaps;
mod oversized;
mod pages;
mod panorama;
mod slots;
mod snapshot;
mod solid;
mod streams;
mod surface_shader;

pub use cache::AssetCache;
pub(crate) use mesh::VERTEX_BUFFERS;
pub use oversized::Oversized;
pub use snapshot::GpuAssets;
