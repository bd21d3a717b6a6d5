//! Buffers that small meshes share, since a change of buffers costs more than a draw.

use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT};

/// Pages double up to this, so that less than half is unused and a survivor keeps little alive.
const LARGEST_PAGE: u64 = 1 << 20;

/// Holds what is uploaded together. A page is freed with the last mesh in it.
pub(super) struct Pages<'d> {
    device: &'d wgpu::Device,
    queue: &'d wgpu::Queue,
    usage: BufferUsages,
    /// With the bytes that are taken.
    open: Option<(wgpu::Buffer, u64)>,
}

impl<'d> Pages<'d> {
    pub fn new(device: &'d wgpu::Device, queue: &'d wgpu::Queue, usage: BufferUsages) -> Self {
        Self { device, queue, usage, open: None }
    }

    /// Returns the buffer, and where the bytes start in it. They are a whole number of words.
    pub fn add(&mut self, bytes: &[u8]) -> (wgpu::Buffer, u64) {
        let length = bytes.len() as u64;
        let (page, start) = match self.open.take() {
            Some((page, taken)) if taken + length <= page.size() => (page, taken),
            full => {
                let doubled =
                    full.map_or(COPY_BUFFER_ALIGNMENT, |(page, _)| LARGEST_PAGE.min(2 * page.size()));
                let page = self.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("meshes"),
                    size: length.max(doubled),
                    usage: self.usage | BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                });
                (page, 0)
            }
        };
        self.queue.write_buffer(&page, start, bytes);
        self.open = Some((page.clone(), start + length));
        (page, start)
    }
}
