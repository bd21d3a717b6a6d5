//! What decals and paint copy out of the world. The shaders read these layouts.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use hecs::{Archetype, ArchetypeColumn, World};

use crate::{
    Aabb, Assets, Decal, Fault, Handle, Image, Kind, Paint, Pose, Transform, WorldTransform,
    records::{finite, solid},
};

/// 1 + an image's slot in the asset store, or 0 for no image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ImageSlot(u32);

impl ImageSlot {
    #[inline(always)]
    fn new(image: Option<Handle<Image>>, assets: &Assets) -> Result<Self, Fault> {
        let Some(image) = image else { return Ok(Self(0)) };
        assets.get(image).map(|_| Self(image.slot() as u32 + 1)).ok_or(Fault::NoSuchImage)
    }

    /// The slot, if there is an image.
    pub fn get(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// A [`Decal`] and its box.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the component's")]
pub struct DecalRecord {
    pub pose: Pose,
    pub color: Vec3,
    pub opacity: f32,
    pub softness: f32,
    pub facing_cos: f32,
    pub layers: u32,
    pub image: ImageSlot,
}

impl Kind for Decal {
    type Record = DecalRecord;
    type Key = ImageSlot;
    type Columns<'a> = ();
    const NAME: &'static str = "decal";
    const CASTS_SHADOWS: bool = false;

    fn columns(_: &World, _: &Archetype) {}

    #[inline(always)]
    fn local_bounds(&self, _: &Assets) -> Result<Aabb, Fault> {
        Ok(Aabb::UNIT)
    }

    #[inline(always)]
    fn extract(
        &self,
        pose: &Affine3A,
        (): &(),
        _: usize,
        assets: &Assets,
    ) -> Result<(DecalRecord, ImageSlot), Fault> {
        finite(self.color.element_sum() + self.opacity + self.softness + self.facing_cos)?;
        let record = DecalRecord {
            pose: solid(pose)?,
            color: self.color,
            opacity: share(self.opacity),
            softness: share(self.softness),
            facing_cos: self.facing_cos,
            layers: self.layers.0.into(),
            image: ImageSlot::new(self.image, assets)?,
        };
        Ok((record, record.image))
    }
}

/// A [`Paint`] and its box.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the component's")]
pub struct PaintRecord {
    pub pose: Pose,
    pub color: Vec3,
    pub roughness: f32,
    pub emissive: Vec3,
    pub metallic: f32,
    /// How much of the surface's colour, roughness, metalness and emission it hides, a byte each.
    pub hides: [u8; 4],
    pub flatten: f32,
    pub normal_scale: f32,
    pub opacity: f32,
    pub softness: f32,
    pub facing_cos: f32,
    pub image: ImageSlot,
    pub normal_image: ImageSlot,
    pub layers: u32,
    pub order: i32,
    /// Ranks equal orders. It comes from the entity's own position, which no camera or parent changes.
    pub place: f32,
    padding: u32,
}

impl PaintRecord {
    /// Sorts from the lowest paint to the topmost, by content alone.
    pub fn rank(&self) -> impl Ord + Send + '_ {
        (self.order, ordered(self.place), Tie(self))
    }
}

/// Orders paints of one order and place: by their looks, and only then by poses, which move with the camera.
struct Tie<'a>(&'a PaintRecord);

impl Ord for Tie<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let look = |record| &bytemuck::bytes_of::<PaintRecord>(record)[size_of::<Pose>()..];
        let pose = |record: &PaintRecord| record.pose.0.map(|row| row.to_array().map(ordered));
        look(self.0).cmp(look(other.0)).then_with(|| pose(self.0).cmp(&pose(other.0)))
    }
}

impl PartialOrd for Tie<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Tie<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Tie<'_> {}

/// What a frame must know of some paints before it draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PaintBatch {
    /// Their `image`.
    pub image: ImageSlot,
    /// Their `normal_image`.
    pub normal_image: ImageSlot,
    /// Whether they change the colour, the roughness, the metalness and the emission.
    pub changes: [bool; 4],
    /// Whether they change the normal.
    pub shapes: bool,
    roughness: u8,
}

impl PaintBatch {
    /// Their `roughness`, rounded up to a 255th.
    pub fn roughness(self) -> Option<f32> {
        self.changes[1].then(|| f32::from(self.roughness) / 255.0)
    }
}

/// Where an archetype's paints say they are.
pub struct PaintColumns<'a> {
    matrices: Option<ArchetypeColumn<'a, WorldTransform>>,
    transforms: Option<ArchetypeColumn<'a, Transform>>,
}

impl PaintColumns<'_> {
    /// Along a direction that no grid of decals is square to.
    #[inline(always)]
    fn place(&self, row: usize) -> f32 {
        let position = match (&self.matrices, &self.transforms) {
            (Some(matrices), _) => matrices[row].0.translation.into(),
            (None, transforms) => transforms.as_ref().map_or(Vec3::ZERO, |column| column[row].position),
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

    fn columns<'a>(_: &World, archetype: &'a Archetype) -> PaintColumns<'a> {
        PaintColumns {
            matrices: archetype.get::<&WorldTransform>(),
            transforms: archetype.get::<&Transform>(),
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
        let shares = Vec4::new(roughness, metallic, self.darken, self.flatten);
        let mark = Vec4::new(self.normal_scale, self.opacity, self.softness, self.facing_cos);
        finite((color + emissive).element_sum() + (shares + mark).element_sum())?;
        let all_if = |given: bool| u8::MAX * u8::from(given);
        let record = PaintRecord {
            pose: solid(pose)?,
            color,
            roughness: share(roughness),
            emissive,
            metallic: share(metallic),
            hides: [
                all_if(self.color.is_some()).max((self.darken * 255.0 + 0.5) as u8),
                all_if(self.roughness.is_some()),
                all_if(self.metallic.is_some()),
                all_if(self.emissive.is_some()),
            ],
            flatten: share(self.flatten),
            normal_scale: self.normal_scale,
            opacity: share(self.opacity),
            softness: share(self.softness),
            facing_cos: self.facing_cos,
            image: ImageSlot::new(self.image, assets)?,
            normal_image: ImageSlot::new(self.normal_image, assets)?,
            layers: self.layers.0.into(),
            order: self.order,
            place: columns.place(row),
            padding: 0,
        };
        let batch = PaintBatch {
            image: record.image,
            normal_image: record.normal_image,
            changes: record.hides.map(|share| share > 0),
            shapes: self.flatten > 0.0 || self.normal_image.is_some(),
            roughness: (roughness * 255.0).ceil() as u8,
        };
        Ok((record, batch))
    }
}

#[inline(always)]
fn share(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

/// An integer that sorts as the float does.
#[inline]
fn ordered(value: f32) -> i32 {
    let magnitude = value.abs().to_bits().cast_signed();
    if value < 0.0 { -magnitude } else { magnitude }
}
