//! Numbers the entities that have parents, so that their poses can be kept in flat arrays.

use std::ops::Range;

use hecs::{Archetype, Entity, World};
use rayon::prelude::*;

use crate::{
    assets::{Handle, Mesh},
    components::{Parent, WorldTransform},
};

/// The rows of all archetypes with parents, concatenated.
#[derive(Default)]
pub(super) struct ChildRows {
    /// The first row of each of the world's archetypes.
    starts: Vec<usize>,
    /// The entity id of each row.
    ids: Vec<u32>,
    /// The row of each entity id, or [`NO_ROW`].
    rows: Vec<u32>,
}

const NO_ROW: u32 = u32::MAX;

impl ChildRows {
    /// The archetypes with parents and their indices, in the order of their rows.
    ///
    /// Those without meshes come first: they hold the nodes and joints that meshes hang from, and a
    /// child is resolved in parallel only if its parent comes before it.
    pub fn archetypes(world: &World) -> impl Iterator<Item = (usize, &Archetype)> {
        let all = || world.archetypes().enumerate().filter(|(_, archetype)| has_parents(archetype));
        let has_mesh = |(_, archetype): &(usize, &Archetype)| archetype.has::<Handle<Mesh>>();
        all().filter(move |found| !has_mesh(found)).chain(all().filter(has_mesh))
    }

    pub fn update(&mut self, world: &World) {
        self.starts.resize(world.archetypes().len(), 0);
        let mut start = 0;
        for (index, archetype) in Self::archetypes(world) {
            let ids = archetype.ids();
            // Most frames have the rows of the frame before, and comparing is faster than scattering.
            if !self.ids.get(start..start + ids.len()).is_some_and(|known| equal(known, ids)) {
                self.truncate(start);
                self.ids.extend_from_slice(ids);
                let end = ids.iter().max().map_or(0, |&id| id as usize + 1);
                self.rows.resize(self.rows.len().max(end), NO_ROW);
                (start as u32..).zip(ids).for_each(|(row, &id)| self.rows[id as usize] = row);
            }
            self.starts[index] = start;
            start += ids.len();
        }
        self.truncate(start);
    }

    fn truncate(&mut self, len: usize) {
        self.ids.drain(len..).for_each(|id| self.rows[id as usize] = NO_ROW);
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The rows of the world's `index`th archetype, if it has parents.
    pub fn of_archetype(&self, index: usize, archetype: &Archetype) -> Option<Range<usize>> {
        has_parents(archetype).then(|| self.starts[index]..self.starts[index] + archetype.len() as usize)
    }

    /// The row of a live entity, if it is a child.
    #[inline(always)]
    pub fn of_entity(&self, entity: Entity) -> Option<usize> {
        self.rows.get(entity.id() as usize).filter(|&&row| row != NO_ROW).map(|&row| row as usize)
    }
}

fn has_parents(archetype: &Archetype) -> bool {
    archetype.has::<Parent>() && !archetype.has::<WorldTransform>()
}

fn equal(a: &[u32], b: &[u32]) -> bool {
    const CHUNK: usize = 1 << 16;
    a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).all(|(a, b)| a == b)
}
