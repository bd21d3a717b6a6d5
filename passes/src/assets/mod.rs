//! Meshes, materials and images on the GPU: a cache that mirrors each asset store, and its snapshots.

pub(crate) mod attachments;
pub(crate) mod bindless;
mod brdf_table;
mod budget;
mod cache;
mod codec;
mod decals;
mod factors;
pub(crate) mod geometry;
mod material;
mod material_table;
pub(crate) mod material_traits;
pub(crate) mod mesh;
pub(crate) mod mipmaps;
pub(crate) mod multi_draw;
mod oversized;
mod pool;
mod schedule;
mod slots;
mod snapshot;
mod solid;
mod spares;
mod store_cache;
mod streams;
mod surface_shader;
mod texture;
mod texture_data;
mod texture_uploader;
mod upload_queue;
pub(crate) mod vertex;
mod weld;

pub use budget::Uploads;
pub use cache::AssetCache;
pub use oversized::Oversized;
pub use snapshot::GpuAssets;
