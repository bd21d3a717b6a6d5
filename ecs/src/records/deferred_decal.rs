//! The GPU record, sort key and batch key of a deferred decal.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use hecs::{Archetype, ArchetypeColumn, World};

use super::{
    decal_tags::DecalTags,
    image_slot::ImageSlot,
    kind::Kind,
    validation::{check_finite, invertible, saturate},
};
use crate::{
    assets::Assets,
    components::{Paint, Sticky, Transform, WorldTransform},
    error::Fault,
    geometry::{Aabb, Pose},
};

/// The GPU record of a deferred decal, a [`Paint`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the component's")]
pub struct PaintRecord {
    pub pose: Pose,
    pub color: Vec3,
    pub roughness: f32,
    pub emissive: Vec3,
    pub metallic: f32,
    /// The blend weights of base colour, roughness, metalness and emission, as unorm bytes.
    pub hides: [u8; 4],
    pub flatten: f32,
    pub normal_scale: f32,
    pub opacity: f32,
    pub softness: f32,
    pub facing_cos: f32,
    pub image: ImageSlot,
    pub normal_image: ImageSlot,
    /// The layers in bits 0 to 7, and above them the index in [`Frame::sticky_decals`](crate::Frame::sticky_decals) plus 1, or 0.
    pub layers: u32,
    pub order: i32,
    /// Breaks ties in `order`. It derives from the entity's local position, so no camera or parent changes
    /// it.
    pub place: f32,
    padding: u32,
}

impl PaintRecord {
    /// A sort key from the lowest decal to the topmost. It depends on content alone, not on spawn order.
    pub fn rank(&self) -> impl Ord + Send + '_ {
        (self.sort_key(), TieBreaker(self))
    }

    /// The first part of [`rank`](Self::rank): `order` and then `place`, as one integer.
    #[inline]
    pub fn sort_key(&self) -> i64 {
        (i64::from(self.order) << 32).saturating_add(ordered(self.place).into())
    }
}

/// Breaks the remaining ties: by parameters, and only then by pose, which is camera-relative and so less
/// stable.
struct TieBreaker<'a>(&'a PaintRecord);

impl Ord for TieBreaker<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let parameters = |record| &bytemuck::bytes_of::<PaintRecord>(record)[size_of::<Pose>()..];
        let pose = |record: &PaintRecord| record.pose.0.map(|row| row.to_array().map(ordered));
        parameters(self.0).cmp(parameters(other.0)).then_with(|| pose(self.0).cmp(&pose(other.0)))
    }
}

impl PartialOrd for TieBreaker<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for TieBreaker<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for TieBreaker<'_> {}

/// The batch key of deferred decals: their images, and the G-buffer channels that they write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PaintBatch {
    /// The colour image.
    pub image: ImageSlot,
    /// The normal map.
    pub normal_image: ImageSlot,
    /// Whether the decals write base colour, roughness, metalness and emission.
    pub writes: [bool; 4],
    /// Whether the decals write the normal.
    pub writes_normal: bool,
    roughness: u8,
}

impl PaintBatch {
    /// The roughness that the decals write, rounded up to a 255th.
    pub fn roughness(self) -> Option<f32> {
        self.writes[1].then(|| f32::from(self.roughness) / 255.0)
    }
}

/// The local poses and the tags of an archetype's deferred decals.
pub struct PaintColumns<'a> {
    matrices: Option<ArchetypeColumn<'a, WorldTransform>>,
    sticky: Option<ArchetypeColumn<'a, Sticky>>,
    transforms: Option<ArchetypeColumn<'a, Transform>>,
    tags: DecalTags,
}

impl PaintColumns<'_> {
    /// The position projected on an oblique direction, so that decals on a grid get distinct values.
    #[inline(always)]
    fn place(&self, row: usize) -> f32 {
        let position = match (&self.matrices, &self.sticky, &self.transforms) {
            (Some(matrices), ..) => matrices[row].0.translation.into(),
            (None, Some(boxes), _) => boxes[row].0.translation.into(),
            (None, None, transforms) => transforms.as_ref().map_or(Vec3::ZERO, |column| column[row].position),
        };
        position.dot(Vec3::new(0.5437, 1.0, 0.8393))
    }
}

impl Kind for Paint {
    type Record = PaintRecord;
    type Key = PaintBatch;
    type Columns<'a> = PaintColumns<'a>;
    const NAME: &'static str = "paint";
    const CASTS_SHADOWS: bool = false;

    fn columns<'a>(world: &World, archetype: &'a Archetype) -> PaintColumns<'a> {
        PaintColumns {
            matrices: archetype.get::<&WorldTransform>(),
            sticky: archetype.get::<&Sticky>(),
            transforms: archetype.get::<&Transform>(),
            tags: DecalTags::new(world, archetype),
        }
    }

    #[inline(always)]
    fn local_bounds(&self, _: &Assets) -> Result<Aabb, Fault> {
        Ok(Aabb::UNIT)
    }

    #[inline(always)]
    fn extract(
        &self,
        pose: &Affine3A,
        columns: &PaintColumns<'_>,
        row: usize,
        assets: &Assets,
    ) -> Result<(PaintRecord, PaintBatch), Fault> {
        let (color, emissive) = (self.color.unwrap_or_default(), self.emissive.unwrap_or_default());
        let (roughness, metallic) = (self.roughness.unwrap_or(0.0), self.metallic.unwrap_or(0.0));
        let fractions = Vec4::new(roughness, metallic, self.darken, self.flatten);
        let shape = Vec4::new(self.normal_scale, self.opacity, self.softness, self.facing_cos);
        check_finite((color + emissive).element_sum() + (fractions + shape).element_sum())?;
        let all_if = |given: bool| u8::MAX * u8::from(given);
        let record = PaintRecord {
            pose: invertible(pose)?,
            color,
            roughness: saturate(roughness),
            emissive,
            metallic: saturate(metallic),
            hides: [
                all_if(self.color.is_some()).max((self.darken * 255.0 + 0.5) as u8),
                all_if(self.roughness.is_some()),
                all_if(self.metallic.is_some()),
                all_if(self.emissive.is_some()),
            ],
            flatten: saturate(self.flatten),
            normal_scale: self.normal_scale,
            opacity: saturate(self.opacity),
            softness: saturate(self.softness),
            facing_cos: self.facing_cos,
            image: ImageSlot::new(self.image, assets)?,
            normal_image: ImageSlot::new(self.normal_image, assets)?,
            layers: columns.tags.pack(self.layers, row),
            order: self.order,
            place: columns.place(row),
            padding: 0,
        };
        let batch = PaintBatch {
            image: record.image,
            normal_image: record.normal_image,
            writes: record.hides.map(|weight| weight > 0),
            writes_normal: self.flatten > 0.0 || self.normal_image.is_some(),
            roughness: (roughness * 255.0).ceil() as u8,
        };
        Ok((record, batch))
    }
}

/// An integer that sorts as the float does.
#[inline]
fn ordered(value: f32) -> i32 {
    let magnitude = value.abs().to_bits().cast_signed();
    if value < 0.0 { -magnitude } else { magnitude }
}
