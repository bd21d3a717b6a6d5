//! The plain scalar test of one entity: the sweep's oracle, and the answer to "why is it not drawn".

use std::fmt;

use glam::Affine3A;
use hecs::Entity;

use super::{Kind, Stage, kind::pose_for};
use crate::{Fault, Side, View, deform::Deformers, instances};

/// What a view makes of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has a record, and the view lists it.
    Drawn,
    /// Its bounds lie beyond this plane. A mirror's view has the mirror as its near plane.
    Outside(Side),
    /// It or an ancestor is [`Hidden`](crate::Hidden).
    Hidden,
    /// It or an ancestor is [`NotInMirrors`](crate::NotInMirrors).
    NotInMirrors,
    /// It or an ancestor is [`NoShadow`](crate::NoShadow), or its kind casts none.
    NoShadow,
    /// Something is wrong with it.
    Fault(Fault),
}

/// Judges an entity as a `K`. `None` if it does not exist or is not one.
///
/// [`Instances`](crate::Instances) count as a mesh, which is drawn if any of them is.
pub fn verdict<K: Kind>(stage: &Stage<'_>, view: &View, entity: Entity) -> Option<Verdict> {
    let of_set = K::IS_MESH.then(|| instances::verdict(stage, view, entity)).flatten();
    of_component::<K>(stage, view, entity)
        .into_iter()
        .chain(of_set)
        .min_by_key(|&verdict| verdict != Verdict::Drawn)
}

fn of_component<K: Kind>(stage: &Stage<'_>, view: &View, entity: Entity) -> Option<Verdict> {
    let found = stage.world.entity(entity).ok()?;
    let component = found.get::<&K>()?;
    let judge = || {
        let placed = stage.poses.place(found)?;
        if let Some(verdict) = view.excludes::<K>(placed.exclusions) {
            return Ok(verdict);
        }
        let (bounds, pose) = match K::IS_MESH && Deformers::any_on(found) {
            true => (stage.poses.mesh_bounds(stage.world, stage.assets, found)?, Affine3A::IDENTITY),
            false => (component.local_bounds(stage.assets)?, pose_for::<K>(placed.pose)),
        };
        Ok(view.frustum.rejects(&bounds, &pose).map_or(Verdict::Drawn, Verdict::Outside))
    };
    Some(judge().unwrap_or_else(Verdict::Fault))
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drawn => f.write_str("drawn"),
            Self::Outside(side) => write!(f, "outside the {side} plane"),
            Self::Hidden => f.write_str("hidden"),
            Self::NotInMirrors => f.write_str("kept out of mirrors"),
            Self::NoShadow => f.write_str("casts no shadow"),
            Self::Fault(fault) => fault.fmt(f),
        }
    }
}
