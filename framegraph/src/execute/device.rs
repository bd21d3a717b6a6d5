//! A device, for programs that have none of their own.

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
    open_device(&instance, None).map(|(_, device, queue)| (device, queue))
}

/// Like [`headless_device`], among the adapters that can draw into a surface.
pub fn open_device(
    instance: &wgpu::Instance,
    compatible_surface: Option<&wgpu::Surface<'_>>,
) -> Result<(wgpu::Adapter, wgpu::Device, wgpu::Queue), DeviceError> {
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
    let adapter =
        pollster::block_on(instance.request_adapter(&options)).map_err(|_| DeviceError::NoAdapter)?;
    let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
    let (device, queue) = pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }),
    )
    .map_err(|error| DeviceError::Refused(adapter.get_info().name, error))?;
    Ok((adapter, device, queue))
}
