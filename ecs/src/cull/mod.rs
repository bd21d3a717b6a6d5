//! Culling and extraction: one parallel sweep over a kind's columns serves every view.

pub(crate) mod block;
mod erased;
mod job;
mod kind;
mod lanes;
mod list;
mod looks;
mod pose_column;
pub(crate) mod prefetch;
mod sides;
mod spheres;
mod sweep;
mod table;
mod verdict;
mod watch;

pub(crate) use block::bits;
pub use erased::AnySweep;
pub(crate) use job::Job;
pub use kind::{Extract, Kind};
pub use list::Batch;
pub use sweep::{Stage, Sweep};
pub use verdict::{Verdict, verdict};
pub(crate) use {lanes::PoseLanes, looks::Look, sides::Sides};
