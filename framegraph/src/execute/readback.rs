//! Records GPU-to-CPU copies, through pooled staging buffers.

use std::sync::{Arc, Mutex};

use super::{cache::MAX_IDLE_RUNS, create::create_buffer, pool::FrameResources};
use crate::{
    declare::{
        graph::Resource,
        topology::{Shape, Use},
    },
    readback::Sender,
};

pub(super) struct ReadbackPool {
    device: wgpu::Device,
    /// Unused staging buffers, each with the number of runs since its last use.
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
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), idle: Arc::default(), created: 0 }
    }

    pub fn copy(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        memory: &FrameResources,
        source: &Use,
        resource: &Resource<'_>,
        to: &Arc<Sender>,
    ) {
        let Some(desc) = resource.desc else {
            return self.copy_buffer(encoder, memory.buffer(source.resource), resource.bytes, to);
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
        let buffer = self.take(rows);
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
        self.map_on_submit(encoder, buffer, rows, to.clone());
    }

    pub fn copy_buffer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        bytes: u64,
        to: &Arc<Sender>,
    ) {
        let rows = Rows { bytes: bytes as usize, stride: bytes.max(4) as usize, count: 1 };
        let buffer = self.take(rows);
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, bytes);
        self.map_on_submit(encoder, buffer, rows, to.clone());
    }

    pub fn created(&self) -> usize {
        self.created
    }

    pub fn end_frame(&mut self) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.retain_mut(|(_, runs)| {
                *runs += 1;
                *runs <= MAX_IDLE_RUNS
            });
        }
    }

    fn take(&mut self, rows: Rows) -> wgpu::Buffer {
        let size =
            Shape::buffer((rows.stride * rows.count) as u64, self.device.limits().max_buffer_size).bytes();
        let idle = self.idle.lock().ok().and_then(|mut idle| {
            let latest = idle.iter().rposition(|(buffer, _)| buffer.size() == size)?;
            Some(idle.remove(latest).0)
        });
        idle.unwrap_or_else(|| {
            self.created += 1;
            create_buffer(
                &self.device,
                size,
                wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                "read_back",
            )
        })
    }

    fn map_on_submit(
        &self,
        encoder: &wgpu::CommandEncoder,
        buffer: wgpu::Buffer,
        rows: Rows,
        to: Arc<Sender>,
    ) {
        #[cfg(not(target_arch = "wasm32"))]
        to.set_device(&self.device);
        let idle = self.idle.clone();
        encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |mapping| {
            let bytes = mapping.and_then(|()| {
                let mapped = buffer.get_mapped_range(..).map_err(|_| wgpu::BufferAsyncError)?;
                Ok(rows.without_padding(&mapped))
            });
            if let (Ok(_), Ok(mut idle)) = (&bytes, idle.lock()) {
                buffer.unmap();
                idle.push((buffer, 0));
            }
            to.send(bytes);
        });
    }
}

impl Rows {
    fn without_padding(self, padded: &[u8]) -> Arc<[u8]> {
        let mut packed: Arc<[u8]> = std::iter::repeat_n(0, self.bytes * self.count).collect();
        let rows = Arc::make_mut(&mut packed).chunks_mut(self.bytes.max(1));
        rows.zip(padded.chunks(self.stride))
            .for_each(|(row, source)| row.copy_from_slice(&source[..self.bytes]));
        packed
    }
}
