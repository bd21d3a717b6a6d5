//! Per-entity errors. An invalid entity is reported, and the rest of the frame is drawn.

use hecs::Entity;

use crate::limits::{MAX_AMBIENTS, MAX_PROBES};

/// An entity that could not be drawn as specified, and the reason.
#[doc(alias = "EntityError")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("entity {entity:?}: {fault}")]
pub struct Problem {
    /// The entity.
    pub entity: Entity,
    /// The reason.
    pub fault: Fault,
}

/// The kind of error that an entity has.
#[doc(alias = "ErrorKind")]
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
    #[error(
        "its material has a negative thickness or dispersion, or an attenuation distance that is not above 0"
    )]
    BadThickness,
    #[error("a liquid's parameters must be finite and not negative, and its wave length and bumps above 0")]
    BadLiquid,
    #[error("its material's displacement is negative or not finite")]
    BadDisplacement,
    #[error("its tint is not finite, or has a negative colour or emission")]
    BadTint,
    #[error("a billboard needs a mesh of its own, with no skin")]
    UnsupportedBillboard,
    #[error("it is a mirror, but its mesh has no flat face")]
    NoFlatFace,
    #[error("it is a mirror, but its material is unlit and reflects nothing")]
    UnlitMirror,
    #[error(
        "it is a mirror, which must stay flat and in its place, but has a skin, morph weights, wind or a billboard"
    )]
    DeformedMirror,
    #[error("its Instances cannot be mirrors or billboards, or have a skin, morph weights or wind")]
    UnsupportedInstances,
    #[error("a joint of its skin does not exist, or has no pose")]
    NoSuchJoint,
    #[error("its mesh names more joints than its skin has")]
    TooFewJoints,
    #[error("it has a skin, but its mesh has no joint weights")]
    NoInfluences,
    #[error("it has more or fewer morph weights than its mesh has targets")]
    WrongMorphWeights,
    #[error("it has wind, but its mesh has no wind weights")]
    NoSway,
    #[error("its wind is not finite, has no direction, or has a wavelength that is not positive")]
    BadWind,
    #[error("its clip names an entity that does not exist, or lacks the Transform or MorphWeights to set")]
    NoSuchTarget,
    #[error("its light is negative or not finite, or has no direction")]
    BadLight,
    #[error(
        "a light's colour, intensity, radius and highlight must be finite and not negative, and its range above 0"
    )]
    BadPunctualLight,
    #[error("a spot light's angles must satisfy 0 <= inner <= outer <= 90 degrees, with the outer above 0")]
    BadCone,
    #[error("its fog has a value that is negative or not finite")]
    BadFog,
    #[error("a world has one sky and one fog, and another is brighter or denser")]
    Superseded,
    #[error("no such panorama is in the asset store")]
    NoSuchPanorama,
    #[error("a grid needs a finite origin, a spacing above 0, and at least one probe on each axis")]
    BadGrid,
    #[error("an image is given for a cell outside the grid")]
    NoSuchCell,
    #[error("a world has one probe grid, and another has more cells")]
    SecondGrid,
    #[error("a world has at most {} probes", MAX_PROBES)]
    TooManyProbes,
    #[error("a world has at most {} entities with ambient light of their own", MAX_AMBIENTS)]
    TooManyAmbients,
}
