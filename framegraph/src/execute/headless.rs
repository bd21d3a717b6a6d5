//! A device with no window, for tools and tests.

/// There is nothing to draw with.
#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    /// No driver offers an adapter.
    #[error(
        "no graphics adapter was found; install a Vulkan driver \
         (with no GPU, on Debian: mesa-vulkan-drivers)"
    )]
    NoAdapter,
    /// The adapter is below wgpu's defaults.
    #[error("the graphics adapter `{0}` gives no device: {1}")]
    Refused(String, wgpu::RequestDeviceError),
}

/// Opens the fastest adapter with wgpu's default limits, and with timestamps if it has them.
///
/// wgpu's own variables, such as `WGPU_BACKEND` and `WGPU_POWER_PREF`, steer the choice.
pub fn headless_device() -> Result<(wgpu::Device, wgpu::Queue), DeviceError> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter =
        pollster::block_on(instance.request_adapter(&options)).map_err(|_| DeviceError::NoAdapter)?;
    let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
    pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }),
    )
    .map_err(|error| DeviceError::Refused(adapter.get_info().name, error))
}
