//! A pool of GPU memory that meshes share, so that one draw call can reach them all.

use std::{
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use range_alloc::RangeAllocator;
use wgpu::BufferUsages;

use super::upload_queue::{UploadQueue, WRITE_BYTES};

/// A page that is smaller than this shrinks only once it is empty.
const SMALL_PAGE_BYTES: u64 = 4 << 20;

/// Parallel streams of fixed-size elements. A page has one buffer for each stream, and grows
/// up to the device's limit before another page opens.
pub(super) struct Pool {
    queue: UploadQueue,
    usage: BufferUsages,
    /// The bytes of one element, in each stream.
    strides: &'static [u64],
    pages: Vec<Page>,
    /// Each stream's adjacent writes, merged since every write allocates a staging buffer.
    pending: Vec<PendingWrite>,
}

struct Page {
    ranges: Arc<Ranges>,
    buffers: Arc<[wgpu::Buffer]>,
    capacity: u32,
}

struct Ranges(Mutex<RangeAllocator<u32>>);

/// An element's position in a pool.
#[derive(Clone, Copy)]
pub(super) struct PoolOffset {
    pub page: usize,
    pub start: u32,
}

/// A range of elements in a page, which is freed on drop.
pub(super) struct Allocation {
    page: usize,
    range: Range<u32>,
    ranges: Arc<Ranges>,
}

#[derive(Clone, Default)]
struct PendingWrite {
    page: usize,
    offset: u64,
    bytes: Vec<u8>,
}

impl Pool {
    pub fn new(queue: &UploadQueue, usage: BufferUsages, strides: &'static [u64]) -> Self {
        Self {
            queue: queue.clone(),
            usage: usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            strides,
            pages: Vec::new(),
            pending: vec![PendingWrite::default(); strides.len()],
        }
    }

    /// The most elements of a page, and so of one allocation. Draws address them with 31 bits, as 16-bit indices too.
    pub fn page_limit(&self) -> u32 {
        let widest = self.strides.iter().max().expect("a pool has a stream");
        (self.queue.device.limits().max_buffer_size / widest).min(1 << 30) as u32
    }

    /// Reserves from 1 to [`page_limit`](Self::page_limit) elements. Call [`fit`](Self::fit) before writing to them.
    pub fn allocate(&mut self, count: u32) -> Allocation {
        let found = self.pages.iter().enumerate().find_map(|(page, Page { ranges, .. })| {
            Some(Allocation {
                page,
                range: ranges.lock().allocate_range(count).ok()?,
                ranges: ranges.clone(),
            })
        });
        found.unwrap_or_else(|| {
            assert!(count <= self.page_limit(), "meshes are split to fit a page");
            let ranges = Arc::new(Ranges(RangeAllocator::new(0..self.page_limit()).into()));
            self.pages.push(Page { ranges, buffers: Arc::default(), capacity: 0 });
            self.allocate(count)
        })
    }

    /// Moves each page that is too small, or mostly unused, to new buffers. Snapshots keep the old ones.
    pub fn fit(&mut self) {
        let (limit, element_bytes) = (self.page_limit(), self.strides.iter().sum::<u64>());
        for page in &mut self.pages {
            let used = page.ranges.lock().allocated_ranges().last().map_or(0, |range| range.end);
            let is_small = u64::from(page.capacity) * element_bytes <= SMALL_PAGE_BYTES;
            let wasteful = used < page.capacity.div_ceil(4) && (used == 0 || !is_small);
            let capacity = match () {
                () if used > page.capacity => used.max(page.capacity + page.capacity / 2).min(limit),
                () if wasteful => used,
                () => continue,
            };
            let create = |stride: &u64| {
                self.queue.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("geometry_pool"),
                    size: stride * u64::from(capacity),
                    usage: self.usage,
                    mapped_at_creation: false,
                })
            };
            let buffers: Arc<[_]> = self.strides.iter().map(create).collect();
            let mut encoder = self.queue.device.create_command_encoder(&Default::default());
            for (old, new) in page.buffers.iter().zip(&*buffers) {
                encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size().min(new.size()));
            }
            self.queue.queue.submit([encoder.finish()]);
            (page.buffers, page.capacity) = (buffers, capacity);
        }
    }

    /// Writes elements to every stream, by the next [`flush`](Self::flush).
    pub fn write(&mut self, to: PoolOffset, streams: &[Vec<u8>]) {
        streams.iter().enumerate().for_each(|(stream, bytes)| self.write_stream(to, stream, bytes));
    }

    fn write_stream(&mut self, to: PoolOffset, stream: usize, bytes: &[u8]) {
        let offset = u64::from(to.start) * self.strides[stream];
        let pending = &self.pending[stream];
        let adjacent = (pending.page, pending.offset + pending.bytes.len() as u64) == (to.page, offset);
        if !adjacent || pending.bytes.len() + bytes.len() > WRITE_BYTES {
            self.flush_stream(stream);
            (self.pending[stream].page, self.pending[stream].offset) = (to.page, offset);
        }
        match bytes.len() > WRITE_BYTES {
            true => self.queue.write_buffer(&self.pages[to.page].buffers[stream], offset, bytes),
            false => self.pending[stream].bytes.extend_from_slice(bytes),
        }
    }

    pub fn flush(&mut self) {
        (0..self.strides.len()).for_each(|stream| self.flush_stream(stream));
    }

    /// Each page's buffers, as they are now.
    pub fn pages(&self) -> Vec<Arc<[wgpu::Buffer]>> {
        self.pages.iter().map(|page| page.buffers.clone()).collect()
    }

    fn flush_stream(&mut self, stream: usize) {
        let PendingWrite { page, offset, bytes } = std::mem::take(&mut self.pending[stream]);
        if !bytes.is_empty() {
            self.queue.write_buffer(&self.pages[page].buffers[stream], offset, &bytes);
        }
    }
}

impl Ranges {
    fn lock(&self) -> MutexGuard<'_, RangeAllocator<u32>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Allocation {
    pub fn offset(&self) -> PoolOffset {
        PoolOffset { page: self.page, start: self.range.start }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.ranges.lock().free_range(self.range.clone());
    }
}
