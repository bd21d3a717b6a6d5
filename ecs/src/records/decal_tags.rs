//! The word of a decal's record that says which surfaces it marks.

use hecs::{Archetype, World};

use crate::{archetypes::first_row, components::Layers, poses::StickyDecals};

/// Packs the layers of an archetype's decals with the numbers of their [`Sticky`](crate::Sticky) records.
pub struct DecalTags {
    first_sticky: Option<usize>,
}

impl DecalTags {
    pub(super) fn new(world: &World, archetype: &Archetype) -> Self {
        Self { first_sticky: first_row(world, archetype, StickyDecals::include) }
    }

    #[inline(always)]
    pub(super) fn pack(&self, layers: Layers, row: usize) -> u32 {
        u32::from(layers.0) | self.first_sticky.map_or(0, |first| (first + row + 1) as u32) << 8
    }
}
