//! The poses of entities that have no parent.

use glam::{Affine3A, Vec3, Vec3A};
use hecs::{Entity, PreparedQuery, PreparedView, Satisfies, World};

use super::flags::Flags;
use crate::{
    components::{Hidden, NoShadow, NotInMirrors, Transform, WorldTransform},
    geometry::Pose,
};

type RootComponents = (
    Option<&'static WorldTransform>,
    Option<&'static Transform>,
    Satisfies<&'static Hidden>,
    Satisfies<&'static NoShadow>,
    Satisfies<&'static NotInMirrors>,
);

/// Looks up roots by entity, without the allocation of `World::view` or the locking of `World::get`.
#[derive(Default)]
pub(super) struct RootQuery(PreparedQuery<RootComponents>);

// SAFETY: the query lacks these traits only for its pointers to columns. It sets them anew for each
// borrow of a world, and uses them only during that borrow, which takes `&mut self`.
unsafe impl Send for RootQuery {}
// SAFETY: as above; `&self` gives access to nothing.
unsafe impl Sync for RootQuery {}

/// Random access to a world's roots, from any thread.
pub(super) struct Roots<'w> {
    view: PreparedView<'w, RootComponents>,
    origin: Vec3A,
}

impl RootQuery {
    pub fn with(&mut self, world: &World, origin: Vec3, work: impl FnOnce(&Roots<'_>)) {
        work(&Roots { view: self.0.query(world).view(), origin: origin.into() });
    }
}

impl Roots<'_> {
    /// The pose and flags that a root gives its children. `None` if it does not exist.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<(Pose, Flags)> {
        let (matrix, transform, hidden, no_shadow, not_in_mirrors) = self.view.get(entity)?;
        // A root with no pose is a plain group.
        let pose = root_pose(matrix, transform).unwrap_or_default();
        Some((
            (&relative_to(pose, self.origin)).into(),
            Flags::from_markers(hidden, no_shadow, not_in_mirrors),
        ))
    }
}

/// A root's matrix in world space, if it has a pose.
#[inline(always)]
pub(super) fn root_pose(matrix: Option<&WorldTransform>, transform: Option<&Transform>) -> Option<Affine3A> {
    match matrix {
        Some(matrix) => Some(matrix.0),
        None => Some(transform?.to_affine()),
    }
}

/// A matrix in world space, made relative to the frame's origin.
#[inline(always)]
pub(crate) fn relative_to(pose: Affine3A, origin: Vec3A) -> Affine3A {
    Affine3A { translation: pose.translation - origin, ..pose }
}
