//! The top level of the scene's BVH, which follows the entities' bounds by comparing them.
//!
//! One tree holds the entities as they were at its last build. A second, built in every update, holds those that have
//! moved or been spawned since. So a still level with a few characters in it costs a small build.

use crate::geometry::{Aabb, CwBvh};

/// Bounds in world space, by entity id.
pub(super) type BoundsById = Vec<Option<Aabb>>;

#[derive(Default)]
pub(super) struct TopLevel {
    settled: CwBvh,
    /// The bounds that `settled` was built from.
    settled_bounds: BoundsById,
    moved: CwBvh,
    /// The bounds of the last update.
    pub bounds: BoundsById,
    /// The work that building `settled` again would have spared since its last build, in entities.
    wasted: usize,
}

impl TopLevel {
    /// Takes the current bounds, and leaves the last update's in their place.
    pub fn update(&mut self, bounds: &mut BoundsById) {
        let ids = bounds.len().max(self.bounds.len());
        for list in [&mut *bounds, &mut self.bounds, &mut self.settled_bounds] {
            list.resize(ids, None);
        }
        let changed: Vec<_> = (0..ids).filter(|&id| bounds[id] != self.settled_bounds[id]).collect();
        self.wasted += changed.iter().filter(|&&id| bounds[id] == self.bounds[id]).count();
        std::mem::swap(&mut self.bounds, bounds);

        let leaf = |id: usize| Some((id as u32, self.bounds[id]?));
        let settled = self.settled.primitives().len();
        if 2 * changed.len() > settled || self.wasted > settled {
            (self.settled, self.moved) = (CwBvh::of_instances((0..ids).filter_map(leaf)), CwBvh::default());
            self.settled_bounds.clone_from(&self.bounds);
            self.wasted = 0;
        } else {
            self.moved = CwBvh::of_instances(changed.into_iter().filter_map(leaf));
        }
    }

    /// Each tree, with a test of whether one of its leaves is current. Each entity has one current leaf.
    pub fn trees(&self) -> [(&CwBvh, impl Fn(u32) -> bool); 2] {
        [(&self.moved, false), (&self.settled, true)].map(|(tree, settled)| {
            (tree, move |id: u32| (self.bounds[id as usize] == self.settled_bounds[id as usize]) == settled)
        })
    }
}
