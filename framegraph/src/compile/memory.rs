//! Lifetimes, usages, and the reuse of whole textures and buffers.

use foldhash::HashMap;
use wgpu::{BufferUsages, TextureUsages};

use super::Fate;
use crate::declare::{Shape, Topology};

/// When and how a resource is used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Life {
    /// Places in the plan's order.
    pub first: usize,
    pub last: usize,
    pub usage: Usage,
    /// Its memory, if it is transient.
    pub allocation: Option<usize>,
}

/// One of the two is meant, by the resource's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Usage {
    pub texture: TextureUsages,
    pub buffer: BufferUsages,
}

/// A texture or buffer that transient resources take turns in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Allocation {
    pub shape: Shape,
    pub usage: Usage,
}

impl Usage {
    /// The executor uploads to buffers, or clears them.
    const LEAST: Self = Self { texture: TextureUsages::empty(), buffer: BufferUsages::COPY_DST };

    fn add(&mut self, texture: TextureUsages, buffer: BufferUsages) {
        self.texture |= texture;
        self.buffer |= buffer;
    }
}

pub(super) fn lives(topology: &Topology, order: &[usize], fates: &[Fate]) -> Vec<Option<Life>> {
    let mut lives = vec![None; topology.resources.len()];
    for (place, &pass) in order.iter().enumerate().filter(|&(_, &pass)| fates[pass] != Fate::Dropped) {
        for used in topology.uses_of(pass) {
            let new = Life { first: place, last: place, usage: Usage::LEAST, allocation: None };
            let life = lives[used.resource as usize].get_or_insert(new);
            life.last = place;
            life.usage.add(used.texture_usage(), used.access.buffer_usage());
        }
    }
    lives
}

/// Gives each transient a free allocation of its shape. For intervals, greedy takes the fewest.
pub(super) fn allocate(
    topology: &Topology,
    order: &[usize],
    lives: &mut [Option<Life>],
    reuse: bool,
) -> Vec<Allocation> {
    let (mut allocations, mut free) = (Vec::new(), HashMap::<Shape, Vec<usize>>::default());
    let mut ending = Vec::new();
    for (place, &pass) in order.iter().enumerate() {
        for used in topology.uses_of(pass) {
            let node = topology.resources[used.resource as usize];
            let Some(life) = lives[used.resource as usize].as_mut().filter(|_| node.transient) else {
                continue;
            };
            if life.first == place && life.allocation.is_none() {
                let index = free.get_mut(&node.shape).and_then(Vec::pop).unwrap_or_else(|| {
                    allocations.push(Allocation { shape: node.shape, usage: Usage::LEAST });
                    allocations.len() - 1
                });
                allocations[index].usage.add(life.usage.texture, life.usage.buffer);
                life.allocation = Some(index);
            }
            if let Some(index) =
                life.allocation.filter(|index| reuse && life.last == place && !ending.contains(index))
            {
                ending.push(index);
            }
        }
        for index in ending.drain(..) {
            free.entry(allocations[index].shape).or_default().push(index);
        }
    }
    allocations
}
