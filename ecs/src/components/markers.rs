//! Names, and markers that keep an entity out of some views.

use hecs::{Entity, World};

/// Names an entity in reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

impl Name {
    /// The first of some entities that has this name.
    pub fn find(world: &World, among: impl IntoIterator<Item = Entity>, name: &str) -> Option<Entity> {
        among.into_iter().find(|&entity| world.get::<&Self>(entity).is_ok_and(|own| own.0 == name))
    }
}

/// Hides an entity and its descendants in every view.
#[derive(Clone, Copy, Debug)]
pub struct Hidden;

/// Keeps an entity and its descendants out of shadow maps.
#[derive(Clone, Copy, Debug)]
pub struct NoShadow;

/// Keeps an entity and its descendants out of planar mirrors and probe bakes.
#[derive(Clone, Copy, Debug)]
pub struct NotInMirrors;
