//! Copies to the CPU that arrive when they are ready.

use std::sync::{Arc, Mutex, OnceLock};

use super::{
    cache::PATIENCE,
    memory::{Memory, create_buffer},
};
use crate::declare::{Resource, Shape, Use};

/// Bytes on their way from the GPU.
///
/// They arrive once the encoder is submitted, the GPU has done it, and the device is polled, which
/// every later submission does.
#[derive(Clone, Debug, Default)]
pub struct Readback(Arc<OnceLock<Result<Vec<u8>, wgpu::BufferAsyncError>>>);

impl Readback {
    /// `None` until they have arrived. A texture's rows come without padding.
    pub fn get(&self) -> Option<Result<&[u8], wgpu::BufferAsyncError>> {
        self.0.get().map(|result| result.as_deref().map_err(Clone::clone))
    }

    /// Blocks until they have arrived. It fails if the encoder was not submitted, or the device is lost.
    pub fn wait(&self, device: &wgpu::Device) -> Result<&[u8], wgpu::BufferAsyncError> {
        // Another thread that polls the device may be the one to run the callback, and slow about it.
        for _ in 0..ATTEMPTS {
            if self.0.get().is_some() || device.poll(wgpu::PollType::wait_indefinitely()).is_err() {
                break;
            }
            if self.0.get().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
        self.get().unwrap_or(Err(wgpu::BufferAsyncError))
    }
}

const ATTEMPTS: u32 = 5000;

#[derive(Default)]
pub(super) struct ReadbackPool {
    /// Each with the number of runs that it has waited.
    idle: Arc<Mutex<Vec<(wgpu::Buffer, u32)>>>,
    created: usize,
}

/// `count` rows of `bytes` each, which start `stride` apart.
#[derive(Clone, Copy)]
struct Rows {
    bytes: usize,
    stride: usize,
    count: usize,
}

impl ReadbackPool {
    pub fn copy(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        memory: &Memory,
        source: &Use,
        resource: &Resource<'_>,
        to: &Readback,
    ) {
        let Some(desc) = resource.desc else {
            return self.copy_buffer(device, encoder, memory.buffer(source.resource), resource.bytes, to);
        };
        let (mip_level, layers) = (source.part.mips(&desc).start, source.part.layers(&desc));
        let ([width, height], depth_or_array_layers) = (desc.mip_size(mip_level), layers.len() as u32);
        let bytes = width * desc.format.block_copy_size(None).expect("checked when it was declared");
        let stride = bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let rows = Rows {
            bytes: bytes as usize,
            stride: stride as usize,
            count: (height * depth_or_array_layers) as usize,
        };
        let buffer = self.take(device, rows);
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                mip_level,
                origin: wgpu::Origin3d { x: 0, y: 0, z: layers.start },
                ..memory.texture(source.resource).as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(stride),
                    rows_per_image: Some(height),
                },
            },
            wgpu::Extent3d { width, height, depth_or_array_layers },
        );
        self.deliver(encoder, buffer, rows, to.clone());
    }

    pub fn copy_buffer(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        bytes: u64,
        to: &Readback,
    ) {
        let rows = Rows { bytes: bytes as usize, stride: bytes.max(4) as usize, count: 1 };
        let buffer = self.take(device, rows);
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, bytes);
        self.deliver(encoder, buffer, rows, to.clone());
    }

    pub fn created(&self) -> usize {
        self.created
    }

    pub fn end_frame(&mut self) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.retain_mut(|(_, runs)| {
                *runs += 1;
                *runs <= PATIENCE
            });
        }
    }

    fn take(&mut self, device: &wgpu::Device, rows: Rows) -> wgpu::Buffer {
        let size = Shape::buffer((rows.stride * rows.count) as u64, device.limits().max_buffer_size).bytes();
        let idle = self.idle.lock().ok().and_then(|mut idle| {
            let latest = idle.iter().rposition(|(buffer, _)| buffer.size() == size)?;
            Some(idle.remove(latest).0)
        });
        idle.unwrap_or_else(|| {
            self.created += 1;
            create_buffer(
                device,
                size,
                wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                "read_back",
            )
        })
    }

    fn deliver(&self, encoder: &wgpu::CommandEncoder, buffer: wgpu::Buffer, rows: Rows, to: Readback) {
        let idle = self.idle.clone();
        encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |mapping| {
            let bytes = mapping.and_then(|()| {
                let mapped = buffer.get_mapped_range(..).map_err(|_| wgpu::BufferAsyncError)?;
                Ok(mapped
                    .chunks(rows.stride)
                    .take(rows.count)
                    .map(|row| &row[..rows.bytes])
                    .collect::<Vec<_>>()
                    .concat())
            });
            if let (Ok(_), Ok(mut idle)) = (&bytes, idle.lock()) {
                buffer.unmap();
                idle.push((buffer, 0));
            }
            let _ = to.0.set(bytes);
        });
    }
}
