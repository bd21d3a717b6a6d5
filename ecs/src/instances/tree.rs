//! A tree of boxes with 16 children a node, so that one vector tests a node.
//!
//! It has no pointers: the children of a level's node `n` are the nodes `16 n..16 n + 16` of the level
//! below. Its shape follows from positions alone, so edited meshes change only its boxes.

use fearless_simd::{f32x16, prelude::*};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::Set;
use crate::{
    Aabb, Frustum,
    cull::block::{BLOCK, LANES},
};

pub(super) struct Tree {
    /// A node of the first level has the boxes of 16 instances, and one of the second those of a block. The last has one node.
    pub levels: Vec<Vec<Node>>,
    /// Of each look's mesh, if that exists.
    pub look_bounds: Vec<Option<Aabb>>,
    /// Around all, if any has a mesh.
    pub bounds: Option<Aabb>,
}

/// 16 boxes, axis by axis.
#[derive(Default)]
pub(super) struct Node {
    centers: [[f32; LANES]; 3],
    half_extents: [[f32; LANES]; 3],
    /// A bit for each that holds anything.
    present: u64,
}

/// A frustum in a tree's own space. Distances stay in metres, whatever the pose.
#[derive(Clone, Copy)]
pub(super) struct Planes {
    planes: [Vec4; 6],
    slack: f32,
}

/// Fewer are not worth a thread.
const LEAST_SHARED: usize = 16 * BLOCK;

/// An order of some points in which each aligned 16, 256, 4096 and so on lie close together.
pub(super) fn order(points: impl Iterator<Item = Vec3>) -> impl Iterator<Item = usize> {
    let mut points: Vec<_> = points.zip(0u32..).collect();
    split(&mut points);
    points.into_iter().map(|(_, index)| index as usize)
}

fn split(points: &mut [(Vec3, u32)]) {
    let bounds = Aabb::around(points.iter().map(|&(point, _)| point));
    let Some(bounds) = bounds.filter(|_| points.len() > LANES) else { return };
    let (axis, middle) = (bounds.half_extents().max_position(), points.len().next_power_of_two() / 2);
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = points.split_at_mut(middle);
    if high.len() < LEAST_SHARED {
        split(low);
        split(high);
    } else {
        rayon::join(|| split(low), || split(high));
    }
}

impl Tree {
    /// The level whose boxes are those of whole blocks. Every tree has it.
    pub const OF_BLOCKS: usize = 2;

    pub fn fit(set: &Set, look_bounds: Vec<Option<Aabb>>) -> Self {
        let (leaves, mut boxes) = level(set.poses.len(), |index| set.bounds(index, &look_bounds));
        let mut levels = vec![leaves];
        while boxes.len() > 1 || levels.len() <= Self::OF_BLOCKS {
            let nodes;
            (nodes, boxes) = level(boxes.len(), |index| *boxes.get(index)?);
            levels.push(nodes);
        }
        Self { levels, look_bounds, bounds: boxes.pop().flatten() }
    }
}

/// The nodes that hold `count` boxes, and the box around each.
fn level(count: usize, bounds: impl Fn(usize) -> Option<Aabb> + Sync) -> (Vec<Node>, Vec<Option<Aabb>>) {
    let node = |number: usize| {
        let (mut node, boxes) =
            (Node::default(), std::array::from_fn::<_, LANES, _>(|lane| bounds(number * LANES + lane)));
        for (lane, bounds) in boxes.iter().enumerate().filter_map(|(lane, bounds)| Some((lane, (*bounds)?))) {
            for axis in 0..3 {
                node.centers[axis][lane] = bounds.center()[axis];
                node.half_extents[axis][lane] = bounds.half_extents()[axis];
            }
            node.present |= 1 << lane;
        }
        (node, boxes.into_iter().flatten().reduce(Aabb::union))
    };
    (0..count.div_ceil(LANES)).into_par_iter().with_min_len(LEAST_SHARED / LANES).map(node).unzip()
}

impl Planes {
    pub fn new(frustum: &Frustum, pose: &Affine3A, bounds: Aabb) -> Self {
        let to_local = Mat4::from(*pose).transpose();
        // The boxes were rounded as they were fitted, and are again as they are tested.
        Self { planes: frustum.0.map(|plane| to_local * plane), slack: 2.0 * bounds.rounding(pose) }
    }
}

impl Node {
    /// A bit for each box that is not wholly outside any plane, and for each that is wholly inside all.
    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S, Planes { planes, slack }: &Planes) -> (u64, u64) {
        let ([x, y, z], [half_x, half_y, half_z]) =
            (load(simd, &self.centers), load(simd, &self.half_extents));
        let [mut farthest, mut nearest] = [f32x16::splat(simd, f32::MAX); 2];
        for plane in planes {
            let distance = x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)));
            let reach = half_x.mul_add(plane.x.abs(), half_y.mul_add(plane.y.abs(), half_z * plane.z.abs()));
            (farthest, nearest) = (farthest.min(distance + reach), nearest.min(distance - reach));
        }
        (
            farthest.simd_ge(-slack).to_bitmask() & self.present,
            nearest.simd_gt(*slack).to_bitmask() & self.present,
        )
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> [f32x16<S>; 3] {
    [f32x16::load_array_ref(simd, x), f32x16::load_array_ref(simd, y), f32x16::load_array_ref(simd, z)]
}
