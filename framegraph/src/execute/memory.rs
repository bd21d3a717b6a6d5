//! The textures and buffers behind a graph's resources.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use wgpu::{BufferUsages, TextureUsages};

use super::cache::Cache;
use crate::{
    Graph,
    compile::{Allocation, Plan, Usage},
    declare::{Layout, Origin, Shape},
};

/// Where an exported texture arrives.
#[derive(Clone, Debug, Default)]
pub struct Exported(Arc<OnceLock<wgpu::Texture>>);

impl Exported {
    /// `None` until the graph has been run. It can be sampled and copied from.
    pub fn texture(&self) -> Option<&wgpu::Texture> {
        self.0.get()
    }
}

#[derive(Clone)]
pub(super) enum Physical {
    Texture(wgpu::Texture),
    Buffer(wgpu::Buffer),
}

/// One run's memory.
pub(super) struct Memory {
    /// By resource.
    physical: Vec<Option<Physical>>,
    pub labels: Vec<String>,
    pub uniforms: wgpu::Buffer,
}

impl Memory {
    pub fn texture(&self, resource: u32) -> &wgpu::Texture {
        match &self.physical[resource as usize] {
            Some(Physical::Texture(texture)) => texture,
            _ => unreachable!("a live pass's textures have memory"),
        }
    }

    pub fn buffer(&self, resource: u32) -> &wgpu::Buffer {
        match &self.physical[resource as usize] {
            Some(Physical::Buffer(buffer)) => buffer,
            _ => unreachable!("a live pass's buffers have memory"),
        }
    }
}

/// Idle memory is freed at once beyond this, or beyond what the frame uses, as in a window's resize.
const IDLE_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct Pool {
    /// By allocation, and its number among its equals.
    transient: Cache<(Allocation, usize), Physical>,
    kept: HashMap<String, (Layout, wgpu::Texture)>,
    kept_created: usize,
}

impl Pool {
    pub fn assign(&mut self, device: &wgpu::Device, graph: &Graph<'_>, plan: &Plan) -> Memory {
        let labels = graph.resource_names();
        let mut equals = HashMap::<Allocation, usize>::default();
        let mut take = |allocation: Allocation, label: &dyn Fn() -> String| {
            let number = *equals.entry(allocation).and_modify(|count| *count += 1).or_default();
            self.transient.get_or((allocation, number), |_| create(device, &allocation, &label()))
        };
        let occupants = |index| {
            let lives = plan.lives.iter().zip(&labels);
            let inside = lives.filter(|(life, _)| life.is_some_and(|life| life.allocation == Some(index)));
            inside.map(|(_, label)| &label[..]).collect::<Vec<_>>().join(" | ")
        };
        let allocations = plan.allocations.iter().enumerate();
        let allocations: Vec<_> =
            allocations.map(|(index, &each)| take(each, &|| occupants(index))).collect();
        let usage =
            Usage { texture: TextureUsages::empty(), buffer: BufferUsages::UNIFORM | BufferUsages::COPY_DST };
        let shape = Shape::buffer(graph.uniforms.len() as u64, graph.limits.max_buffer_size);
        let Physical::Buffer(uniforms) = take(Allocation { shape, usage }, &|| "uniforms".into()) else {
            unreachable!("a buffer was asked for")
        };

        let mut physical = Vec::with_capacity(labels.len());
        for ((resource, life), label) in graph.resources.iter().zip(&plan.lives).zip(&labels) {
            physical.push(match (&resource.origin, resource.desc) {
                (Origin::ImportedTexture(texture), _) => Some(Physical::Texture(texture.clone())),
                (Origin::ImportedBuffer(buffer), _) => Some(Physical::Buffer(buffer.clone())),
                (Origin::Transient, _) | (_, None) => {
                    life.and_then(|life| Some(allocations[life.allocation?].clone()))
                }
                (_, Some(desc)) => life.map(|_| Physical::Texture(self.keep(device, label, desc.layout()))),
            });
        }
        let memory = Memory { physical, labels, uniforms };
        self.hand_over(graph, plan, &memory);
        memory
    }

    pub fn forget(&mut self, name: &str) {
        self.kept.remove(name);
        self.kept.remove(&format!("{name}_previous"));
    }

    /// Returns whether it freed memory in haste, which views and bind groups must then let go of too.
    pub fn end_frame(&mut self) -> bool {
        let bytes = |idle: bool| -> u64 {
            let chosen = self.transient.ages().filter(|&(_, runs)| (runs > 0) == idle);
            chosen.map(|((allocation, _), _)| allocation.shape.bytes()).sum()
        };
        let haste = bytes(true) > bytes(false).max(IDLE_BYTES);
        self.transient.age(haste.then_some(1));
        haste
    }

    pub fn bytes(&self) -> u64 {
        let kept = self.kept.values().map(|&(layout, _)| Shape::Texture(layout));
        self.transient
            .ages()
            .map(|((allocation, _), _)| allocation.shape)
            .chain(kept)
            .map(|shape| shape.bytes())
            .sum()
    }

    pub fn created(&self) -> usize {
        self.transient.created + self.kept_created
    }

    /// A kept texture allows all that its format does, since later frames may use it in new ways.
    fn keep(&mut self, device: &wgpu::Device, name: &str, layout: Layout) -> wgpu::Texture {
        if let Some((_, texture)) = self.kept.get(name).filter(|(kept, _)| *kept == layout) {
            return texture.clone();
        }
        let useful = TextureUsages::COPY_SRC
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::STORAGE_BINDING
            | TextureUsages::RENDER_ATTACHMENT;
        let usage = useful & layout.format.guaranteed_format_features(device.features()).allowed_usages;
        let texture = create_texture(device, &layout, usage, name);
        self.kept.insert(name.to_owned(), (layout, texture.clone()));
        self.kept_created += 1;
        texture
    }

    /// Gives exports to the caller, and swaps each history that this run writes for the next.
    fn hand_over(&mut self, graph: &Graph<'_>, plan: &Plan, memory: &Memory) {
        for (index, resource) in graph.resources.iter().enumerate() {
            match &resource.origin {
                Origin::Exported { to, .. } => drop(to.0.set(memory.texture(index as u32).clone())),
                Origin::Current if plan.lives[index].is_some() => {
                    let (previous, current) = (&memory.labels[index - 1], &memory.labels[index]);
                    let halves =
                        [(current, self.kept.remove(previous)), (previous, self.kept.remove(current))];
                    self.kept
                        .extend(halves.into_iter().filter_map(|(name, half)| Some((name.clone(), half?))));
                }
                _ => {}
            }
        }
    }
}

fn create(device: &wgpu::Device, allocation: &Allocation, label: &str) -> Physical {
    match allocation.shape {
        Shape::Texture(layout) => {
            Physical::Texture(create_texture(device, &layout, allocation.usage.texture, label))
        }
        Shape::Buffer { capacity } => {
            Physical::Buffer(create_buffer(device, capacity, allocation.usage.buffer, label))
        }
    }
}

pub(super) fn create_texture(
    device: &wgpu::Device,
    layout: &Layout,
    usage: TextureUsages,
    label: &str,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: layout.extent(),
        mip_level_count: layout.mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: layout.format,
        usage,
        view_formats: &[],
    })
}

pub(super) fn create_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: BufferUsages,
    label: &str,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}
