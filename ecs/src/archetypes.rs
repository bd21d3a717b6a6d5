//! Helpers for code that reads hecs archetypes row by row.

use hecs::{Archetype, Component, Entity, World};

/// The entity of one of [`Archetype::ids`]. The world must not have changed since the id was read.
pub(crate) fn entity_of(world: &World, id: u32) -> Entity {
    // SAFETY: hecs requires the id of a live entity, and a row's id is one.
    unsafe { world.find_entity_from_id(id) }
}

/// The first row of an archetype if it is `counted`, with the rows of all counted archetypes concatenated.
pub(crate) fn first_row(
    world: &World,
    archetype: &Archetype,
    counted: fn(&Archetype) -> bool,
) -> Option<usize> {
    let earlier = world.archetypes().take_while(|&other| !std::ptr::eq(other, archetype));
    counted(archetype).then(|| earlier.filter(|other| counted(other)).map(|other| other.len() as usize).sum())
}

/// Whether any entity has the component.
pub(crate) fn any_has<C: Component>(world: &World) -> bool {
    world.archetypes().any(|archetype| !archetype.is_empty() && archetype.has::<C>())
}
