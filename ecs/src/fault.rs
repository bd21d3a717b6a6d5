//! What can be wrong with one entity. The rest of the frame is drawn regardless.

use hecs::Entity;

/// An entity that could not be drawn as it asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("entity {entity:?}: {fault}")]
pub struct Problem {
    /// Which.
    pub entity: Entity,
    /// Why.
    pub fault: Fault,
}

/// The cause of a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum Fault {
    #[error("it has no Transform")]
    NoTransform,
    #[error("its pose is not finite")]
    NotFinite,
    #[error("its parent does not exist")]
    NoSuchParent,
    #[error("its parents form a cycle")]
    ParentCycle,
    #[error("no such mesh is in the asset store")]
    NoSuchMesh,
    #[error("no such material is in the asset store")]
    NoSuchMaterial,
    #[error("no such image is in the asset store")]
    NoSuchImage,
    #[error("its box has an extent that is not positive")]
    FlatBox,
    #[error("one of its settings is not finite, or out of range")]
    BadValue,
    #[error("a number of its material is not finite")]
    BadMaterial,
    #[error("its material's index of refraction is below 1")]
    BadIor,
    #[error("a liquid's amounts must be finite and not negative, and its wave length and bumps above 0")]
    BadLiquid,
    #[error("it is a mirror, but its mesh has no flat face")]
    NoFlatFace,
    #[error("it is a mirror, but its material is unlit and reflects nothing")]
    UnlitMirror,
    #[error("it is a mirror, which must stay flat, but has a skin, morph weights or wind")]
    DeformedMirror,
    #[error("its Instances cannot be mirrors, or have a skin, morph weights or wind")]
    PlainInstances,
    #[error("a joint of its skin does not exist, or has no pose")]
    NoSuchJoint,
    #[error("its mesh names more joints than its skin has")]
    TooFewJoints,
    #[error("it has a skin, but its mesh is bound to no joint")]
    NoInfluences,
    #[error("it has more or fewer morph weights than its mesh has targets")]
    WrongMorphWeights,
    #[error("it has wind, but its mesh has no weights for that")]
    NoSway,
    #[error("its wind is not finite, has no direction, or has a wavelength that is not positive")]
    BadWind,
    #[error("its clip names an entity that does not exist, or lacks the Transform or MorphWeights to set")]
    NoSuchTarget,
    #[error("its light is negative or not finite, or has no direction")]
    BadLight,
    #[error("a lamp's amounts must be finite and not negative, and its range above 0")]
    BadLamp,
    #[error("a spot's inner angle must lie between 0 and its outer, and that between 0 and 90 degrees")]
    BadCone,
    #[error("its fog has a value that is negative or not finite")]
    BadFog,
    #[error("a world has one sun, one sky and one fog, and another is brighter or denser")]
    Outshone,
    #[error("no such panorama is in the asset store")]
    NoSuchPanorama,
    #[error("a grid needs a finite origin, a spacing above 0, and at least one probe on each axis")]
    BadGrid,
    #[error("an image is given for a cell outside the grid")]
    NoSuchCell,
    #[error("a world has one probe grid, and another has more cells")]
    SecondGrid,
    #[error("a world has at most {} probes", crate::ProbeGrid::MOST)]
    TooManyProbes,
    #[error("a world has at most {} entities with ambient light of their own", crate::Ambient::MOST)]
    TooManyAmbients,
}

/// Whether all are finite, and none is negative.
pub(crate) fn are_amounts(numbers: impl IntoIterator<Item = f32>) -> bool {
    numbers.into_iter().all(|number| (0.0..f32::INFINITY).contains(&number))
}

/// Whether it is above 0, and shaders can divide by it.
pub(crate) fn is_divisor(number: f32) -> bool {
    (1e-12..f32::INFINITY).contains(&number)
}
