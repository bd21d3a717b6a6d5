//! Reflections from planar mirrors, SSR, probes and the sky: their rules, and their error against a path tracer.
//!
//!     cargo test --release --test reflections -- --nocapture

mod accuracy;
mod bakes;
mod common;
mod environment;
mod fallback_chain;
mod hit_rules;
mod mirrors;
mod motion;
mod probe_visibility;
mod probes;
mod ray_traced_worlds;
mod ray_tracing;
mod regions;
mod rooms;
mod screen_space;
#[allow(dead_code, reason = "other test binaries use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod tracer;
