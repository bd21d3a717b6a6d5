//! The state that an entity inherits from its ancestors.

use std::ops::BitOr;

use hecs::{Archetype, EntityRef};

use crate::{
    components::{Hidden, NoShadow, NotInMirrors},
    error::Fault,
};

/// An entity's visibility markers and hierarchy errors. A child has all the flags of its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const HIDDEN: Self = Self(1);
    pub const NO_SHADOW: Self = Self(2);
    pub const NOT_IN_MIRRORS: Self = Self(4);
    /// An ancestor does not exist.
    pub const ORPHAN: Self = Self(8);
    /// The ancestors form a cycle.
    pub const CYCLE: Self = Self(16);
    /// The pose is still local, since the parent has not been resolved yet.
    pub const PENDING: Self = Self(32);

    /// From the presence of [`Hidden`](crate::Hidden), [`NoShadow`](crate::NoShadow) and [`NotInMirrors`](crate::NotInMirrors).
    #[inline(always)]
    pub fn from_markers(hidden: bool, no_shadow: bool, not_in_mirrors: bool) -> Self {
        Self::HIDDEN.when(hidden)
            | Self::NO_SHADOW.when(no_shadow)
            | Self::NOT_IN_MIRRORS.when(not_in_mirrors)
    }

    pub fn of_archetype(archetype: &Archetype) -> Self {
        Self::from_markers(
            archetype.has::<Hidden>(),
            archetype.has::<NoShadow>(),
            archetype.has::<NotInMirrors>(),
        )
    }

    pub fn of_entity(entity: EntityRef<'_>) -> Self {
        Self::from_markers(entity.has::<Hidden>(), entity.has::<NoShadow>(), entity.has::<NotInMirrors>())
    }

    #[inline(always)]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Fails if the entity's ancestors give it no pose.
    #[inline(always)]
    pub fn check(self) -> Result<(), Fault> {
        match () {
            () if self.intersects(Self::ORPHAN) => Err(Fault::NoSuchParent),
            () if self.intersects(Self::CYCLE) => Err(Fault::ParentCycle),
            () => Ok(()),
        }
    }

    #[inline(always)]
    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
