//! Records a planned graph with wgpu.

mod bind;
mod cache;
#[cfg(feature = "report")]
mod capture;
mod commands;
mod device;
mod kept;
mod memory;
mod pipelines;
mod readback;
mod record;
mod timing;

use std::num::NonZeroU64;

#[cfg(feature = "report")]
pub use capture::{Capture, Pictures};
pub use device::{DeviceError, DeviceProfile};
#[cfg(not(target_arch = "wasm32"))]
pub use device::{headless_device, open_device};
pub use memory::Exported;
pub use pipelines::Draws;
use wgpu::util::StagingBelt;

use self::{
    bind::Binder, commands::Commands, memory::Pool, pipelines::Pipelines, readback::ReadbackPool,
    record::Recorder, timing::Timer,
};
use crate::{Compiler, Error, Graph, Options, Shader};

const BELT_CHUNK: u64 = 1 << 20;

/// Runs graphs on one device, and keeps their textures, bind groups and pipelines between frames.
pub struct Executor {
    compiler: Compiler,
    gpu: Gpu,
}

/// Everything on the device that the executor keeps.
struct Gpu {
    device: wgpu::Device,
    pool: Pool,
    binder: Binder,
    pipelines: Pipelines,
    readbacks: ReadbackPool,
    belt: StagingBelt,
}

/// What one run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// The passes that ran.
    pub passes: usize,
    /// The textures, buffers, views, samplers, bind groups and pipelines that it had to create.
    pub created: usize,
    /// The memory of the executor's textures and buffers afterwards, idle ones included.
    pub held_bytes: u64,
}

impl Executor {
    /// Creates nothing on the device yet.
    pub fn new(device: &wgpu::Device) -> Self {
        let gpu = Gpu {
            device: device.clone(),
            pool: Pool::default(),
            binder: Binder::default(),
            pipelines: Pipelines::new(device),
            readbacks: ReadbackPool::new(device),
            belt: StagingBelt::new(device.clone(), BELT_CHUNK),
        };
        Self { compiler: Compiler::default(), gpu }
    }

    /// For the graphs to come.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.compiler.options
    }

    /// Records a graph, or nothing if it has a mistake. It never waits for the GPU.
    ///
    /// Uploads travel in the encoder, so several graphs may go into one before it is submitted.
    pub fn run(&mut self, graph: Graph<'_>, encoder: &mut wgpu::CommandEncoder) -> Result<Stats, Error> {
        self.record(&graph, encoder, None)
    }

    /// Like [`run`](Self::run), in an encoder of its own, which it submits.
    pub fn submit(&mut self, graph: Graph<'_>, queue: &wgpu::Queue) -> Result<Stats, Error> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let stats = self.run(graph, &mut encoder)?;
        queue.submit([encoder.finish()]);
        Ok(stats)
    }

    /// Frees a [`persistent`](Graph::persistent), history or exported texture, by its full name.
    pub fn forget(&mut self, name: &str) {
        self.gpu.pool.forget(name);
    }

    /// Makes a bind group for a pass's own code, such as a material's. Names are those in the WGSL.
    pub fn bind_group(
        &mut self,
        shader: &Shader,
        group: u32,
        resources: &[(&str, wgpu::BindingResource<'_>)],
    ) -> Result<wgpu::BindGroup, Error> {
        let pass = format!("(group {group})");
        let entry = |slot: &crate::shader::Slot| match resources.iter().find(|(name, _)| *name == slot.name) {
            Some((_, resource)) => {
                Ok(wgpu::BindGroupEntry { binding: slot.layout.binding, resource: resource.clone() })
            }
            None => Err(Error::MissingBinding {
                pass: pass.clone(),
                binding: slot.name.clone(),
                shader: shader.0.name.clone(),
            }),
        };
        let entries: Vec<_> =
            shader.0.slots.iter().filter(|slot| slot.group == group).map(entry).collect::<Result<_, _>>()?;
        self.gpu.pipelines.attempt(&pass, shader, |pipelines| {
            let (label, layout) = (Some(&*shader.0.name), &pipelines.group_layout(shader, group));
            self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries })
        })
    }

    fn record(
        &mut self,
        graph: &Graph<'_>,
        encoder: &mut wgpu::CommandEncoder,
        mut timer: Option<&mut Timer>,
    ) -> Result<Stats, Error> {
        let plan = self.compiler.plan(graph)?;
        let (created, labels) = (self.gpu.created(), graph.pass_names());
        plan.live_passes().try_for_each(|pass| self.gpu.pipelines.prepare(graph, pass, &labels[pass]))?;
        let memory = self.gpu.pool.assign(&self.gpu.device, graph, plan);
        self.gpu.stage(encoder, &memory.uniforms, [&graph.uniforms[..]]);
        let mut recorder =
            Recorder { gpu: &mut self.gpu, graph, plan, memory: &memory, commands: Commands::new(encoder) };
        for pass in plan.live_passes() {
            let label = &labels[pass];
            match &mut timer {
                Some(timer) => timer.time(pass, |queries| recorder.pass(pass, label, queries)),
                None => recorder.pass(pass, label, None),
            }
        }
        drop(recorder);
        self.gpu.belt.finish_and_recall_on_submit(encoder);
        let created = self.gpu.created() - created;
        self.gpu.end_frame();
        Ok(Stats { passes: plan.live_passes().count(), created, held_bytes: self.gpu.pool.bytes() })
    }
}

impl Gpu {
    /// Copies pages of bytes to the start of a buffer, at this point of the encoder.
    fn stage<'p>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Buffer,
        pages: impl IntoIterator<Item = &'p [u8]> + Clone,
    ) {
        let bytes = pages.clone().into_iter().map(|page| page.len() as u64).sum::<u64>().next_multiple_of(4);
        if bytes == 0 {
            return;
        }
        // Asking for the buffer's size class keeps the belt from growing a chunk for every new size.
        let [size, alignment] =
            [target.size(), wgpu::MAP_ALIGNMENT].map(|n| NonZeroU64::new(n).expect("it has bytes"));
        let staging = self.belt.allocate(size, alignment);
        // Mapping fails only on a lost device, which wgpu reports to its owner.
        let Ok(mut mapped) = staging.slice(..bytes).get_mapped_range_mut() else { return };
        pages.into_iter().fold(0, |start, page| {
            mapped.slice(start..start + page.len()).copy_from_slice(page);
            start + page.len()
        });
        encoder.copy_buffer_to_buffer(staging.buffer(), staging.offset(), target, 0, bytes);
    }

    fn created(&self) -> usize {
        self.pool.created() + self.binder.created() + self.pipelines.created() + self.readbacks.created()
    }

    fn end_frame(&mut self) {
        let largest = self.pool.largest_buffer();
        let haste = self.pool.end_frame();
        // A belt never frees a chunk, and the largest are as large as the buffers that they filled.
        if largest > self.pool.largest_buffer().max(BELT_CHUNK) {
            self.belt = StagingBelt::new(self.device.clone(), BELT_CHUNK);
        }
        self.binder.end_frame(haste);
        self.readbacks.end_frame();
        self.pipelines.end_frame();
    }
}
