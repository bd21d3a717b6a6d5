//! Per-entity colour, emission, opacity and shader data.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use hecs::{Entity, EntityRef, World};

use super::transform::{Parent, WorldTransform};
use crate::numbers::all_non_negative;

/// Changes the look of an entity and of its descendants, with no new material and no extra draw.
///
/// Down a hierarchy, colours and opacities multiply, and emission and data add.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[doc(alias("per-instance data", "modulate", "MaterialPropertyBlock", "fade", "hit flash"))]
#[repr(C)]
pub struct Tint {
    /// Multiplies the base colour.
    pub color: Vec3,
    /// Below 1 the meshes are blended, whatever their materials. At 0 they are not drawn.
    pub opacity: f32,
    /// For a material's [`SurfaceShader`](crate::SurfaceShader) to read.
    pub data: [f32; 4],
    /// Radiance that is added to the material's own.
    pub emissive: Vec3,
}

impl Tint {
    /// Changes nothing.
    pub const NONE: Self = Self { color: Vec3::ONE, opacity: 1.0, data: [0.0; 4], emissive: Vec3::ZERO };

    /// Multiplies the base colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..Self::NONE }
    }

    /// Adds a glow, as for a hit flash.
    pub fn emissive(radiance: impl Into<Vec3>) -> Self {
        Self { emissive: radiance.into(), ..Self::NONE }
    }

    /// Fades the meshes.
    pub fn opacity(opacity: f32) -> Self {
        Self { opacity, ..Self::NONE }
    }

    /// An opacity may overshoot, as that of an eased animation does.
    pub(crate) fn is_valid(&self) -> bool {
        all_non_negative(self.color.to_array())
            && all_non_negative(self.emissive.to_array())
            && self.opacity.is_finite()
            && Vec4::from(self.data).is_finite()
    }

    /// The valid tints of an entity and of its ancestors, combined. Its parents must form no cycle.
    pub(crate) fn inherited(world: &World, entity: Entity) -> Self {
        let parent = |child: &EntityRef<'_>| {
            child.get::<&Parent>().filter(|_| !child.has::<WorldTransform>()).map(|it| it.0)
        };
        let ancestors =
            std::iter::successors(world.entity(entity).ok(), |child| world.entity(parent(child)?).ok());
        let tints =
            ancestors.filter_map(|entity| entity.get::<&Self>().map(|tint| *tint).filter(Self::is_valid));
        tints.fold(Self::NONE, |below, tint| tint.under(below))
    }

    pub(crate) fn under(self, parent: Self) -> Self {
        Self {
            color: self.color * parent.color,
            opacity: self.opacity.clamp(0.0, 1.0) * parent.opacity,
            data: (Vec4::from(self.data) + Vec4::from(parent.data)).into(),
            emissive: self.emissive + parent.emissive,
        }
    }
}

impl Default for Tint {
    fn default() -> Self {
        Self::NONE
    }
}
