//! The third stage: recording a compiled graph with wgpu, from pooled resources and cached bind groups.

mod bind;
mod cache;
#[cfg(feature = "report")]
pub(crate) mod capture;
mod commands;
mod create;
pub(crate) mod executor;
mod gpu;
mod persistent;
mod pool;
mod readback;
mod record;
mod timing;
