//! The BVH that rays are traced through, on the CPU and in shaders.

use std::{hash::BuildHasher, ops::Range};

use foldhash::quality::FixedState;
use glam::{Vec3, Vec3A};
pub use obvhs::cwbvh::node::CwBvhNode;
use obvhs::{
    BvhBuildParams, bvh2::reinsertion::ReinsertionOptimizer, cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh,
    ploc::PlocBuilder,
};

use super::{aabb::Aabb, ray::Ray};

/// A compressed wide BVH: 8 children with 8-bit bounds in each node of 80 bytes. `obvhs` builds it by PLOC.
///
/// The format is made for GPUs: upload [`nodes`](Self::nodes) and [`primitives`](Self::primitives) as they are.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias("BVH", "BLAS", "TLAS", "acceleration structure"))]
pub struct CwBvh(obvhs::cwbvh::CwBvh);

enum Child {
    Node(usize),
    /// A range of [`CwBvh::primitives`].
    Leaf(Range<usize>),
}

/// Coordinates are clamped to this, so that the builder's sums of areas stay finite.
const MAX_COORDINATE: f32 = 1e12;

impl CwBvh {
    /// Builds a BVH over numbered primitives, on the calling thread. A leaf holds up to three.
    pub fn new(primitives: impl IntoIterator<Item = (u32, Aabb)>) -> Self {
        Self::build(primitives, BvhBuildParams { max_prims_per_leaf: 3, ..BvhBuildParams::fast_build() })
    }

    /// Like [`new`](Self::new), for instances: it builds faster, and each has a leaf of its own.
    pub fn of_instances(instances: impl IntoIterator<Item = (u32, Aabb)>) -> Self {
        Self::build(instances, BvhBuildParams::fastest_build())
    }

    // The builders of `obvhs` read the clock, which panics in a browser, so this runs their stages itself.
    fn build(primitives: impl IntoIterator<Item = (u32, Aabb)>, params: BvhBuildParams) -> Self {
        let (numbers, boxes): (Vec<_>, Vec<_>) =
            primitives.into_iter().map(|(number, bounds)| (number, padded(number, bounds))).unzip();
        if boxes.is_empty() {
            return Self::default();
        }
        let mut binary = PlocBuilder::with_capacity(boxes.len()).build(
            params.ploc_search_distance,
            &boxes,
            (0..boxes.len() as u32).collect(),
            params.sort_precision,
            params.search_depth_threshold,
        );
        ReinsertionOptimizer::default().run(&mut binary, params.reinsertion_batch_ratio, None);
        let mut wide = bvh2_to_cwbvh(&binary, params.max_prims_per_leaf, true, false);
        wide.primitive_indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
        wide.nodes.shrink_to_fit();
        Self(wide)
    }

    /// The nodes, with the root first and each before its children. There are none if there are no primitives.
    pub fn nodes(&self) -> &[CwBvhNode] {
        &self.0.nodes
    }

    /// The primitives' numbers, in the order that the leaves index. Each is there once.
    pub fn primitives(&self) -> &[u32] {
        &self.0.primitive_indices
    }

    /// The same tree around primitives that have moved, in a fraction of a build's time.
    pub fn refitted(&self, bounds_of: impl Fn(u32) -> Aabb) -> Self {
        let mut tree = self.0.clone();
        let mut node_bounds = vec![obvhs::aabb::Aabb::empty(); tree.nodes.len()];
        for (index, node) in tree.nodes.iter_mut().enumerate().rev() {
            let mut boxes = [obvhs::aabb::Aabb::empty(); 8];
            for (slot, child) in children(node) {
                boxes[slot] = match child {
                    Child::Node(child) => node_bounds[child],
                    Child::Leaf(range) => (self.primitives()[range].iter())
                        .fold(boxes[slot], |all, &number| all.union(&padded(number, bounds_of(number)))),
                };
                node_bounds[index] = node_bounds[index].union(&boxes[slot]);
            }
            quantise(node, &node_bounds[index], &boxes);
        }
        tree.total_aabb = node_bounds.first().copied().unwrap_or_default();
        Self(tree)
    }

    /// Visits the primitives along a ray, roughly from near to far. `visit` returns the reach that is left.
    pub(crate) fn along(&self, ray: &Ray, mut visit: impl FnMut(u32) -> f32) {
        // Adding zero clears the sign of -0, which `obvhs` takes as positive in one place and negative in another.
        let direction = Vec3A::from(ray.direction) + 0.0;
        let inv_direction = direction.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        let origin = ray.origin.into();
        let ray = obvhs::ray::Ray { origin, direction, inv_direction, tmin: 0.0, tmax: ray.reach };
        self.0.ray_traverse(ray, &mut obvhs::ray::RayHit::none(), |_, leaf| visit(self.primitives()[leaf]));
    }

    /// The primitives of the leaves whose bounds pass a test, in ascending order.
    pub(crate) fn touching(&self, touches: impl Fn(&Aabb) -> bool) -> Vec<u32> {
        let (mut found, mut stack) = (Vec::new(), Vec::from_iter(self.nodes().first()));
        while let Some(node) = stack.pop() {
            for (slot, child) in children(node) {
                let bounds = node.child_aabb(slot);
                match child {
                    _ if !touches(&Aabb { min: bounds.min.into(), max: bounds.max.into() }) => {}
                    Child::Node(child) => stack.push(&self.nodes()[child]),
                    Child::Leaf(range) => found.extend(&self.primitives()[range]),
                }
            }
        }
        found.sort_unstable();
        found
    }
}

/// The occupied slots of a node.
fn children(node: &CwBvhNode) -> impl Iterator<Item = (usize, Child)> + use<> {
    let CwBvhNode { imask, child_base_idx, primitive_base_idx, child_meta, .. } = *node;
    child_meta.into_iter().enumerate().filter(|&(_, meta)| meta != 0).map(move |(slot, meta)| {
        let child = if imask >> slot & 1 == 1 {
            Child::Node((child_base_idx + (imask & ((1 << slot) - 1)).count_ones()) as usize)
        } else {
            let first = primitive_base_idx as usize + usize::from(meta & 31);
            Child::Leaf(first..first + (meta >> 5).count_ones() as usize)
        };
        (slot, child)
    })
}

/// Stores the children's bounds on a grid of 255 steps over the node's, rounded outward. Each step is a power of two.
fn quantise(node: &mut CwBvhNode, bounds: &obvhs::aabb::Aabb, boxes: &[obvhs::aabb::Aabb; 8]) {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    node.p = bounds.min.into();
    node.e = (bounds.diagonal() / 255.0).to_array().map(|step| (step.to_bits() >> MANTISSA_BITS) as u8 + 1);
    let steps_per_unit = node.compute_extent().recip();
    let on_grid = |corner: Vec3A| (corner - bounds.min) * steps_per_unit;
    for (slot, _) in children(node) {
        [node.child_min_x[slot], node.child_min_y[slot], node.child_min_z[slot]] =
            on_grid(boxes[slot].min).to_array().map(|steps| steps as u8);
        [node.child_max_x[slot], node.child_max_y[slot], node.child_max_z[slot]] =
            on_grid(boxes[slot].max).to_array().map(|steps| (steps as u8).saturating_add(1));
    }
}

/// Grows a box past the rounding error of a ray test, by an amount that varies with its number.
///
/// The variation breaks ties: PLOC merges only one pair a pass among boxes that are equal, or evenly spaced.
fn padded(number: u32, Aabb { min, max }: Aabb) -> obvhs::aabb::Aabb {
    let [min, max] = [min, max].map(|at| at.clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE)));
    let rounding = f32::EPSILON * min.abs().max(max.abs()).max_element().max(1e-6);
    let [a, b, c, d, e, f, ..] = FixedState::default().hash_one(number).to_le_bytes();
    let margin = |bytes: [u8; 3]| (Vec3::from(bytes.map(f32::from)) / 2.0 + 16.0) * rounding;
    obvhs::aabb::Aabb::new((min - margin([a, b, c])).into(), (max + margin([d, e, f])).into())
}
