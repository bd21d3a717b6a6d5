//! A bounding volume hierarchy (BVH) with 16 children a node, which are tested together.
//!
//! It is implicit: the children of a level's node `n` are the nodes `16 n..16 n + 16` of the level
//! below. Its shape follows from the order of the leaves alone, so changed bounds need only a refit.

use fearless_simd::prelude::*;
use glam::{Affine3A, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::{aabb::Aabb, frustum::Frustum};
use crate::simd::{Floats, GROUP, load_lanes, vector_starts};

pub(crate) struct Bvh {
    /// A node of level 0 holds the bounds of 16 leaves, and one of level 1 those of 256. The last level has one node.
    pub levels: Vec<Vec<BvhNode>>,
    /// The bounds of all leaves, if any has bounds.
    pub bounds: Option<Aabb>,
}

/// The bounds of 16 children, as a structure of arrays.
#[derive(Default)]
pub(crate) struct BvhNode {
    centers: [[f32; GROUP]; 3],
    half_extents: [[f32; GROUP]; 3],
    /// A bit for each child that has bounds.
    present: u64,
}

/// A frustum in a BVH's own space. Its planes still give distances in world units.
#[derive(Clone, Copy)]
pub(crate) struct LocalFrustum {
    planes: [Vec4; 6],
    tolerance: f32,
}

/// Fewer leaves are not worth a thread.
const MIN_LEAVES_PER_TASK: usize = 4096;

impl Bvh {
    /// Every BVH has at least this many levels.
    pub const MIN_LEVELS: usize = 3;

    /// Orders points by median splits, so that each aligned run of 16, 256, 4096 and so on is compact.
    pub fn leaf_order(points: impl Iterator<Item = Vec3>) -> impl Iterator<Item = usize> {
        let mut points: Vec<_> = points.zip(0u32..).collect();
        split(&mut points);
        points.into_iter().map(|(_, index)| index as usize)
    }

    /// Fits a BVH to leaves that are in [`leaf_order`](Self::leaf_order).
    pub fn fit(leaves: usize, leaf_bounds: impl Fn(usize) -> Option<Aabb> + Sync) -> Self {
        let (nodes, mut boxes) = fit_level(leaves, leaf_bounds);
        let mut levels = vec![nodes];
        while boxes.len() > 1 || levels.len() < Self::MIN_LEVELS {
            let nodes;
            (nodes, boxes) = fit_level(boxes.len(), |index| boxes[index]);
            levels.push(nodes);
        }
        Self { levels, bounds: boxes.pop().flatten() }
    }
}

fn split(points: &mut [(Vec3, u32)]) {
    let bounds = Aabb::around(points.iter().map(|&(point, _)| point));
    let Some(bounds) = bounds.filter(|_| points.len() > GROUP) else { return };
    let (axis, middle) = (bounds.half_extents().max_position(), points.len().next_power_of_two() / 2);
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = points.split_at_mut(middle);
    if high.len() < MIN_LEAVES_PER_TASK {
        split(low);
        split(high);
    } else {
        rayon::join(|| split(low), || split(high));
    }
}

/// The nodes that hold `count` boxes, and the bounds of each node.
fn fit_level(
    count: usize,
    bounds: impl Fn(usize) -> Option<Aabb> + Sync,
) -> (Vec<BvhNode>, Vec<Option<Aabb>>) {
    let node = |number: usize| {
        let (mut node, mut union) = (BvhNode::default(), None::<Aabb>);
        for (lane, child) in (number * GROUP..count).take(GROUP).enumerate() {
            let Some(bounds) = bounds(child) else { continue };
            for axis in 0..3 {
                node.centers[axis][lane] = bounds.center()[axis];
                node.half_extents[axis][lane] = bounds.half_extents()[axis];
            }
            node.present |= 1 << lane;
            union = Some(union.map_or(bounds, |union| union.union(bounds)));
        }
        (node, union)
    };
    (0..count.div_ceil(GROUP)).into_par_iter().with_min_len(MIN_LEAVES_PER_TASK / GROUP).map(node).unzip()
}

impl LocalFrustum {
    /// For a BVH with these `bounds`, under this `pose`.
    pub fn new(frustum: &Frustum, pose: &Affine3A, bounds: Aabb) -> Self {
        let to_local = Mat4::from(*pose).transpose();
        // The boxes were rounded once as they were fitted, and are again as they are tested.
        Self { planes: frustum.0.map(|plane| to_local * plane), tolerance: 2.0 * bounds.rounding_error(pose) }
    }
}

impl BvhNode {
    /// Two masks of children: those that touch the frustum, and those that are wholly inside it.
    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, LocalFrustum { planes, tolerance }: &LocalFrustum) -> (u64, u64) {
        let (mut touching, mut inside) = (0, 0);
        for start in vector_starts(simd) {
            let [x, y, z] = load_axes(simd, &self.centers, start);
            let [half_x, half_y, half_z] = load_axes(simd, &self.half_extents, start);
            let [mut farthest, mut nearest] = [Floats::<S>::splat(simd, f32::MAX); 2];
            for plane in planes {
                let distance = x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)));
                let extent =
                    half_x.mul_add(plane.x.abs(), half_y.mul_add(plane.y.abs(), half_z * plane.z.abs()));
                (farthest, nearest) = (farthest.min(distance + extent), nearest.min(distance - extent));
            }
            touching |= farthest.simd_ge(-tolerance).to_bitmask() << start;
            inside |= nearest.simd_gt(*tolerance).to_bitmask() << start;
        }
        (touching & self.present, inside & self.present)
    }
}

#[inline(always)]
fn load_axes<S: Simd>(simd: S, [x, y, z]: &[[f32; GROUP]; 3], start: usize) -> [Floats<S>; 3] {
    [load_lanes(simd, x, start), load_lanes(simd, y, start), load_lanes(simd, z, start)]
}
