//! The textures and buffers behind a graph's resources.

use std::{
    cell::LazyCell,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use wgpu::{BufferUsages, TextureUsages};

use super::{cache::Cache, kept::Kept};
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
    kept: Kept,
}

impl Pool {
    pub fn assign(&mut self, device: &wgpu::Device, graph: &Graph<'_>, plan: &Plan) -> Memory {
        let labels = graph.resource_names();
        let mut equals = HashMap::<Allocation, usize>::default();
        let mut take = |allocation: Allocation, label: &dyn Fn() -> String| {
            let number = *equals.entry(allocation).and_modify(|count| *count += 1).or_default();
            self.transient.get_or((allocation, number), |_| create(device, &allocation, &label()))
        };
        let occupants = LazyCell::new(|| occupants(plan, &labels));
        let allocations = plan.allocations.iter().enumerate();
        let allocations: Vec<_> =
            allocations.map(|(index, &each)| take(each, &|| occupants[index].join(" | "))).collect();
        let usage =
            Usage { texture: TextureUsages::empty(), buffer: BufferUsages::UNIFORM | BufferUsages::COPY_DST };
        let shape = Shape::buffer(graph.uniforms.len() as u64, graph.limits.max_buffer_size);
        let Physical::Buffer(uniforms) = take(Allocation { shape, usage }, &|| "uniforms".into()) else {
            unreachable!("a buffer was asked for")
        };

        let imports = graph.resources.iter().filter_map(|resource| match &resource.origin {
            Origin::ImportedTexture(texture) => Some(texture),
            _ => None,
        });
        let imports: Vec<_> = imports.collect();
        let mut physical = Vec::with_capacity(labels.len());
        for (index, (resource, life)) in graph.resources.iter().zip(&plan.lives).enumerate() {
            physical.push(life.map(|life| match (&resource.origin, life.allocation) {
                (_, Some(allocation)) => allocations[allocation].clone(),
                (Origin::ImportedTexture(texture), _) => Physical::Texture(texture.clone()),
                (Origin::ImportedBuffer(buffer), _) => Physical::Buffer(buffer.clone()),
                (origin, _) => {
                    let texture = self.kept.texture(device, graph, index, &labels, &imports);
                    if let Origin::Exported { to, .. } = origin {
                        to.0.get_or_init(|| texture.clone());
                    }
                    Physical::Texture(texture)
                }
            }));
        }
        if graph.has_owners {
            self.kept.age_owned();
        }
        Memory { physical, labels, uniforms }
    }

    pub fn forget(&mut self, name: &str) {
        self.kept.forget(name);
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
        self.shapes().map(|shape| shape.bytes()).sum::<u64>() + self.kept.bytes()
    }

    pub fn largest_buffer(&self) -> u64 {
        let buffers = self.shapes().filter(|shape| matches!(shape, Shape::Buffer { .. }));
        buffers.map(|shape| shape.bytes()).max().unwrap_or(0)
    }

    pub fn created(&self) -> usize {
        self.transient.created + self.kept.created
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.transient.ages().map(|((allocation, _), _)| allocation.shape)
    }
}

/// By allocation, the names of the resources that take turns in it.
fn occupants<'l>(plan: &Plan, labels: &'l [String]) -> Vec<Vec<&'l str>> {
    let mut occupants = vec![Vec::new(); plan.allocations.len()];
    for (life, label) in plan.lives.iter().zip(labels) {
        if let Some(allocation) = life.and_then(|life| life.allocation) {
            occupants[allocation].push(&label[..]);
        }
    }
    occupants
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
