//! The inputs of a cull pass.

use hecs::World;

use crate::{assets::Assets, poses::Poses, views::View};

/// Everything that culling reads.
#[derive(Clone, Copy)]
pub struct CullContext<'a> {
    /// The entities.
    pub world: &'a World,
    /// The assets that the entities' handles name.
    pub assets: &'a Assets,
    /// The poses, resolved for this world.
    pub poses: &'a Poses,
    /// The views to cull for, in any number.
    pub views: &'a [View],
}
