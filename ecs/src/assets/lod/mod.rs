//! Levels of detail (LODs): lists of fewer triangles over the vertices of a [`Mesh`](crate::Mesh).
//!
//! | file | has |
//! |---|---|
//! | `levels`, `accessors` | the levels that a mesh stores, and its methods for them |
//! | `chain` | the automatic levels, from meshoptimizer's edge collapses |
//! | `welding` | the connectivity that the simplifier works on, and the borders that it must not move |
//! | `attributes` | the vertex attributes that count toward the error |
//! | `coverage` | the silhouette test, which keeps foliage and fences from thinning out |
//! | `vertex_cache` | the order of each level's triangles |
//! | `builder`, `changes` | the build for a store's new meshes, in parallel or in the background |
//! | `authored` | the user's own levels |

mod accessors;
mod attributes;
mod authored;
mod builder;
mod chain;
mod changes;
mod coverage;
mod levels;
mod vertex_cache;
mod welding;

pub use authored::LodSwitch;
pub(super) use changes::MeshChanges;
pub(super) use levels::{Clearance, Lods};
pub use levels::{Lod, MAX_LODS};
