//! The reflection ladder: its rules, and its error against a ray tracer.
//!
//!     cargo test --release --test reflections -- --nocapture

mod accuracy;
mod bakes;
mod environment;
mod hit_rules;
mod ladder;
mod mirrors;
mod motion;
mod probes;
mod regions;
mod rooms;
mod screen_space;
mod studio;
#[allow(dead_code, reason = "other test binaries use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod tracer;
