//! The parts of culling that only meshes have: a fast path for rigid ones, and [`Instances`](crate::Instances).

mod asset_tables;
mod instance_blocks;
mod instances;
mod stages;

pub(super) use asset_tables::AssetTables;
pub(super) use instance_blocks::InstanceBlocks;
pub(super) use instances::cull_instances;
