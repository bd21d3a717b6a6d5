//! The parts of culling that only meshes have: a fast path for rigid ones, and [`Instances`](crate::Instances).

mod asset_tables;
mod batch_cache;
mod instance_blocks;
mod instances;
mod stages;

pub(super) use asset_tables::AssetTables;
pub(super) use instance_blocks::{InstanceBlocks, LEAVES_PER_BLOCK};
pub(super) use instances::cull_instances;
pub(super) use stages::MeshStages;
