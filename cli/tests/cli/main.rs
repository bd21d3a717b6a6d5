//! Runs the `specula` binary, each time in a folder of its own.

mod bake;
mod bench;
mod bench_frame;
mod failures;
mod graph;
mod models;
mod render;
mod showcase;
mod support;
#[cfg(target_os = "linux")]
mod view;
