//! Extracts per-entity irradiance.

use hecs::{Entity, World};

use crate::{
    components::Ambient,
    error::{Fault, Problem},
    limits::MAX_AMBIENTS,
};

/// Copies every [`Ambient`] in archetype order, which is the order that mesh records index them in.
pub(super) fn gather_ambients(world: &World, all: &mut Vec<Ambient>, problems: &mut Vec<Problem>) {
    all.clear();
    for (entity, &ambient) in &mut world.query::<(Entity, &Ambient)>() {
        if all.len() < MAX_AMBIENTS {
            all.push(ambient);
        } else {
            problems.push(Problem { entity, fault: Fault::TooManyAmbients });
        }
    }
}
