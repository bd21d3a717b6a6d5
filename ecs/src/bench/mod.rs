//! The workloads of `specula bench cull` and of this crate's own benchmarks.

mod layout;
mod measure;
mod random;
mod scalar;
mod workload;

pub use layout::{Layout, camera, cube};
pub use measure::Outcome;
pub use random::Random;
pub use workload::{Path, Subject, Workload, WorkloadError};
