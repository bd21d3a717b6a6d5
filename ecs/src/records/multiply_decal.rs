//! The GPU record of a multiply decal.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use hecs::{Archetype, World};

use super::{
    decal_tags::DecalTags,
    image_slot::ImageSlot,
    kind::Kind,
    validation::{check_finite, invertible, saturate},
};
use crate::{
    assets::Assets,
    components::Decal,
    error::Fault,
    geometry::{Aabb, Pose},
};

/// The GPU record of a multiply [`Decal`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the component's")]
pub struct DecalRecord {
    pub pose: Pose,
    pub color: Vec3,
    pub opacity: f32,
    pub softness: f32,
    pub facing_cos: f32,
    /// The layers in bits 0 to 7, and above them the index in [`Frame::sticky_decals`](crate::Frame::sticky_decals) plus 1, or 0.
    pub layers: u32,
    pub image: ImageSlot,
}

impl Kind for Decal {
    type Record = DecalRecord;
    type Key = ImageSlot;
    type Columns<'a> = DecalTags;
    const NAME: &'static str = "decal";
    const CASTS_SHADOWS: bool = false;

    fn columns(world: &World, archetype: &Archetype) -> DecalTags {
        DecalTags::new(world, archetype)
    }

    #[inline(always)]
    fn local_bounds(&self, _: &Assets) -> Result<Aabb, Fault> {
        Ok(Aabb::UNIT)
    }

    #[inline(always)]
    fn extract(
        &self,
        pose: &Affine3A,
        tags: &DecalTags,
        row: usize,
        assets: &Assets,
    ) -> Result<(DecalRecord, ImageSlot), Fault> {
        check_finite(self.color.element_sum() + self.opacity + self.softness + self.facing_cos)?;
        let record = DecalRecord {
            pose: invertible(pose)?,
            color: self.color,
            opacity: saturate(self.opacity),
            softness: saturate(self.softness),
            facing_cos: self.facing_cos,
            layers: tags.pack(self.layers, row),
            image: ImageSlot::new(self.image, assets)?,
        };
        Ok((record, record.image))
    }
}
