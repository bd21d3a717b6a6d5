//! The frame graph, through its public API.

mod formats;
mod graphs;

use std::sync::LazyLock;

use specula_framegraph::DeviceProfile;

/// The device of most tests, within WebGPU's defaults. With no adapter they fail.
static GPU: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| open(DeviceProfile::WebGpu));
/// The device for tests of optional features.
static FULL_GPU: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| open(DeviceProfile::Adapter));

fn open(profile: DeviceProfile) -> (wgpu::Device, wgpu::Queue) {
    profile.open_headless().unwrap_or_else(|error| panic!("{error}"))
}
