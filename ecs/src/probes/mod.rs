//! The inputs of a probe bake: where the probes are, and the order of their captures.

mod layout;
mod schedule;

pub use layout::{PlacedProbe, ProbeLayout, ProbeSite};
pub use schedule::{BakeJob, BakeSchedule, FACES, IterationBlend};
