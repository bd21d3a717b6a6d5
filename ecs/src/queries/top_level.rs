//! The top level of the scene's BVH, which follows the entities' bounds by comparing them.
//!
//! One tree holds the entities as they were at its last build. A second, built in every update, holds those that have
//! moved or been spawned since. So a still level with a few characters in it costs a small build.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::geometry::{Aabb, CwBvh};

/// The items are whatever must be compared: bounds alone, or whole instances.
pub(super) struct TopLevel<T> {
    pub settled: CwBvh,
    /// The items that `settled` was built from, by id.
    pub settled_items: Vec<Option<T>>,
    /// Differs between any two builds of `settled`.
    pub build: u64,
    pub moved: CwBvh,
    /// The items of the last update, by id.
    pub items: Vec<Option<T>>,
    /// The work that building `settled` again would have spared since its last build, in items.
    wasted: usize,
    /// The number of `items` that differ from the settled ones.
    changed: usize,
}

impl<T> Default for TopLevel<T> {
    fn default() -> Self {
        let (settled, settled_items, build, moved, items, wasted, changed) = Default::default();
        Self { settled, settled_items, build, moved, items, wasted, changed }
    }
}

impl<T: Copy + PartialEq + Sync> TopLevel<T> {
    /// Takes the current items, and leaves the last update's in their place. Returns whether the two differ.
    pub fn update(&mut self, items: &mut Vec<Option<T>>, bounds: impl Fn(T) -> Aabb) -> bool {
        static BUILDS: AtomicU64 = AtomicU64::new(1);
        let ids = items.len().max(self.items.len());
        for list in [&mut *items, &mut self.items, &mut self.settled_items] {
            list.resize(ids, None);
        }
        let all = || (0..ids).into_par_iter().with_min_len(1 << 14);
        let changed: Vec<_> = all().filter(|&id| items[id] != self.settled_items[id]).collect();
        let at_rest = changed.iter().filter(|&&id| items[id] == self.items[id]).count();
        let differs = at_rest < changed.len() || changed.len() != self.changed;
        self.wasted += at_rest;
        std::mem::swap(&mut self.items, items);

        let leaf = |id: usize| Some((id as u32, bounds(self.items[id]?)));
        let settled = self.settled.primitives().len();
        if 2 * changed.len() > settled || self.wasted > settled {
            (self.settled, self.moved) = (CwBvh::of_instances((0..ids).filter_map(leaf)), CwBvh::default());
            self.settled_items.clone_from(&self.items);
            (self.wasted, self.changed, self.build) = (0, 0, BUILDS.fetch_add(1, Relaxed));
        } else {
            self.changed = changed.len();
            self.moved = CwBvh::of_instances(changed.into_iter().filter_map(leaf));
        }
        differs
    }

    /// Each tree, with a test of whether one of its leaves is current. Each item has one current leaf.
    pub fn trees(&self) -> [(&CwBvh, impl Fn(u32) -> bool); 2] {
        [(&self.moved, false), (&self.settled, true)].map(|(tree, settled)| {
            (tree, move |id: u32| (self.items[id as usize] == self.settled_items[id as usize]) == settled)
        })
    }
}
