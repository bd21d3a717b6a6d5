//! The world on the GPU for ray tracing: a two-level BVH, a table of materials, and an atlas of their images.

mod atlas;
mod bvh_buffer;
pub(super) mod cache;
mod materials;
mod rows;
pub(crate) mod scene;
