//! From the rows of archetypes back to the world.

use hecs::{Archetype, Entity, World};

/// The entity of one of [`Archetype::ids`]. The world must not have changed since that was read.
pub(crate) fn entity_of(world: &World, id: u32) -> Entity {
    // SAFETY: hecs asks that the id be a living entity's, and that of a row is.
    unsafe { world.find_entity_from_id(id) }
}

/// Where an archetype starts, if it is `counted` and the rows of all such are laid end to end.
pub(crate) fn first_row(
    world: &World,
    archetype: &Archetype,
    counted: fn(&Archetype) -> bool,
) -> Option<usize> {
    let earlier = world.archetypes().take_while(|&other| !std::ptr::eq(other, archetype));
    counted(archetype).then(|| earlier.filter(|other| counted(other)).map(|other| other.len() as usize).sum())
}
