//! The first stage: declaring a frame's passes and resources. Each call is validated, and the first error is kept.

mod binding;
pub(crate) mod builder;
pub(crate) mod graph;
mod names;
pub(crate) mod pass;
pub(crate) mod topology;
mod validate;
mod variant;
mod versions;
