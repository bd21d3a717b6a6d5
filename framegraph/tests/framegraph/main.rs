//! The frame graph, through its public API.

mod formats;
mod graphs;

use std::sync::LazyLock;

/// One device for all tests. With no adapter they fail.
static GPU: LazyLock<(wgpu::Device, wgpu::Queue)> =
    LazyLock::new(|| specula_framegraph::headless_device().unwrap_or_else(|error| panic!("{error}")));
