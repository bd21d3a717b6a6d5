//! Resource lifetimes and usage flags, and the aliasing of transient textures and buffers.

use foldhash::HashMap;
use wgpu::{BufferUsages, TextureUsages};

use super::liveness::Liveness;
use crate::declare::topology::{Shape, Topology};

/// The span of passes that use a resource, and their combined usage flags.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifetime {
    /// The first and last use, as indices into the plan's order.
    pub first: usize,
    pub last: usize,
    pub usage: Usage,
    /// The index of its allocation, if the resource is transient.
    pub allocation: Option<usize>,
}

/// Usage flags. Only the field for the resource's own kind applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Usage {
    pub texture: TextureUsages,
    pub buffer: BufferUsages,
}

/// A physical texture or buffer, shared by transient resources with disjoint lifetimes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Allocation {
    pub shape: Shape,
    pub usage: Usage,
}

impl Usage {
    /// Every buffer is a copy destination, since the executor uploads to it or clears it.
    const MINIMUM: Self = Self { texture: TextureUsages::empty(), buffer: BufferUsages::COPY_DST };

    fn add(&mut self, texture: TextureUsages, buffer: BufferUsages) {
        self.texture |= texture;
        self.buffer |= buffer;
    }
}

pub(super) fn lifetimes(
    topology: &Topology,
    order: &[usize],
    liveness: &[Liveness],
) -> Vec<Option<Lifetime>> {
    let mut lifetimes = vec![None; topology.resources.len()];
    for (place, &pass) in order.iter().enumerate().filter(|&(_, &pass)| liveness[pass] != Liveness::Culled) {
        for used in topology.uses_of(pass) {
            let new = Lifetime { first: place, last: place, usage: Usage::MINIMUM, allocation: None };
            let lifetime = lifetimes[used.resource as usize].get_or_insert(new);
            lifetime.last = place;
            lifetime.usage.add(used.texture_usage(), used.access.buffer_usage());
        }
    }
    lifetimes
}

/// Gives each transient a free allocation of its shape. Greedy interval colouring uses the fewest.
pub(super) fn allocate(
    topology: &Topology,
    order: &[usize],
    lifetimes: &mut [Option<Lifetime>],
    reuse: bool,
) -> Vec<Allocation> {
    let (mut allocations, mut free) = (Vec::new(), HashMap::<Shape, Vec<usize>>::default());
    let mut ending = Vec::new();
    for (place, &pass) in order.iter().enumerate() {
        for used in topology.uses_of(pass) {
            let node = topology.resources[used.resource as usize];
            let Some(lifetime) = lifetimes[used.resource as usize].as_mut().filter(|_| node.transient) else {
                continue;
            };
            if lifetime.first == place && lifetime.allocation.is_none() {
                let index = free.get_mut(&node.shape).and_then(Vec::pop).unwrap_or_else(|| {
                    allocations.push(Allocation { shape: node.shape, usage: Usage::MINIMUM });
                    allocations.len() - 1
                });
                allocations[index].usage.add(lifetime.usage.texture, lifetime.usage.buffer);
                lifetime.allocation = Some(index);
            }
            if let Some(index) =
                lifetime.allocation.filter(|index| reuse && lifetime.last == place && !ending.contains(index))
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
