//! Culling and extraction: one parallel sweep over a kind's columns serves every view.

mod erased;
mod job;
mod kind;
mod pose_column;
pub(crate) mod prefetch;
mod spheres;
mod sweep;
mod verdict;

pub use erased::AnySweep;
pub(crate) use job::bits;
pub use kind::{Extract, Kind};
pub use sweep::{Batch, Stage, Sweep};
pub use verdict::{Verdict, verdict};
