//! Meshes, materials and images on the GPU: a cache that follows every edit of the asset store, and its snapshots.

pub(crate) mod attachments;
mod brdf_table;
mod cache;
mod codec;
mod decals;
mod factors;
pub(crate) mod geometry;
mod image;
mod material;
mod material_table;
pub(crate) mod material_traits;
pub(crate) mod mesh;
pub(crate) mod mipmaps;
mod oversized;
mod panorama;
mod pool;
mod slots;
mod snapshot;
mod solid;
mod streams;
mod surface_shader;
pub(crate) mod vertex;

pub use cache::AssetCache;
pub use oversized::Oversized;
pub use snapshot::GpuAssets;
