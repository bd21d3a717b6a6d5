//! Drawing meshes. A pass lists its batches, each with a pipeline variant; the list merges them into few
//! draw calls; and occlusion culling may thin those out on the GPU.

pub(crate) mod calls;
mod custom;
mod depth;
mod drawables;
mod drawer;
pub(crate) mod list;
mod occluders;
pub(crate) mod occlusion;
pub(crate) mod variant;
