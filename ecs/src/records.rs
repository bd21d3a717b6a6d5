//! What the built-in kinds copy out of the world. The shaders read these layouts.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use glam::{Affine3A, Mat4, Vec3, Vec4};
use hecs::{Archetype, ArchetypeColumn, World};

use crate::{
    Aabb, Ambient, Assets, Extract, Fault, Handle, Kind, Layers, Material, Mesh, Mirror, Reflectance,
    Reflective,
    cull::{Job, PoseLanes, block::Picks, prefetch},
    deform::DeformedRows,
    rows::first_row,
};

/// The three rows of an affine matrix: a `mat3x4f` in WGSL, applied as `vec4(point, 1) * pose`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose(pub [Vec4; 3]);

impl From<&Affine3A> for Pose {
    #[inline(always)]
    fn from(pose: &Affine3A) -> Self {
        let [x, y, z] = [pose.x_axis, pose.y_axis, pose.z_axis].map(|axis| axis.extend(0.0));
        let rows = Mat4::from_cols(x, y, z, pose.translation.extend(0.0)).transpose();
        Self([rows.x_axis, rows.y_axis, rows.z_axis])
    }
}

/// The same bits as the product of the matrices has.
impl Mul for Pose {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Self([x, y, z]): Self) -> Self {
        let row = |row: Vec4| x * row.x + y * row.y + z * row.z + row * Vec4::W;
        Self([row(self.0[0]), row(self.0[1]), row(self.0[2])])
    }
}

impl From<Pose> for Affine3A {
    #[inline(always)]
    fn from(Pose([x, y, z]): Pose) -> Self {
        Self::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }
}

/// One instance of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeshRecord {
    /// Relative to the frame's origin.
    pub pose: Pose,
    /// Its [`Layers`], then a bit for a [`Mirror`], and from bit 16 the number of its [`Ambient`], counted from 1.
    pub tags: u32,
    /// Its dials.
    pub reflectance: Reflectance,
    /// Its number in [`Deformations::records`](crate::Deformations::records), counted from 1. A rigid mesh has 0.
    pub deformation: u32,
}

/// What the instances of one draw share.
// One integer compares and hashes at once, and sorts by what is dearest to switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshBatch(u64);

impl MeshBatch {
    const SLOT: u64 = (1 << 30) - 1;

    #[inline(always)]
    pub(crate) fn new(
        mesh: usize,
        material: Option<usize>,
        mirror: bool,
        flipped: bool,
        deformed: bool,
    ) -> Self {
        let material = material.map_or(0, |slot| slot as u64 + 1);
        let flags = u64::from(flipped) << 63 | u64::from(mirror) << 62 | u64::from(deformed) << 61;
        Self(flags | material << 30 | mesh as u64)
    }

    /// The mesh's slot in the asset store.
    pub fn mesh(self) -> usize {
        (self.0 & Self::SLOT) as usize
    }

    /// The material's slot, unless it is the default.
    pub fn material(self) -> Option<usize> {
        ((self.0 >> 30 & Self::SLOT) as usize).checked_sub(1)
    }

    /// Whether the entities are [`Mirror`]s.
    pub fn mirror(self) -> bool {
        self.0 >> 62 & 1 == 1
    }

    /// Whether they have wind, skins or morphs.
    pub fn deformed(self) -> bool {
        self.0 >> 61 & 1 == 1
    }

    /// Whether their poses turn the winding over.
    pub fn flipped(self) -> bool {
        self.0 >> 63 == 1
    }
}

/// What an archetype adds to its meshes.
pub struct MeshColumns<'a> {
    first_ambient: Option<usize>,
    first_deformed: Option<usize>,
    materials: Option<ArchetypeColumn<'a, Handle<Material>>>,
    layers: Option<ArchetypeColumn<'a, Layers>>,
    reflectances: Option<ArchetypeColumn<'a, Reflectance>>,
    ambients: Option<ArchetypeColumn<'a, Ambient>>,
    mirror: bool,
}

impl MeshColumns<'_> {
    /// Whether the records of an archetype's rows may differ in more than their poses.
    pub(crate) fn vary_in(archetype: &Archetype) -> bool {
        archetype.has::<Layers>() || archetype.has::<Reflectance>() || archetype.has::<Ambient>()
    }

    /// If there are any, and the meshes are plain.
    #[inline(always)]
    pub(crate) fn plain_materials(&self) -> Option<&[Handle<Material>]> {
        self.materials.as_deref().filter(|_| !self.mirror && self.first_deformed.is_none())
    }

    /// The [`record`](Self::record) of every row, if only their poses differ.
    #[inline(always)]
    pub(crate) fn common_record(&self) -> Option<MeshRecord> {
        let same = self.layers.is_none() && self.reflectances.is_none() && self.first_ambient.is_none();
        same.then(|| self.record(Pose::zeroed(), 0))
    }

    /// Whether a row's values can go in a record.
    #[inline(always)]
    pub(crate) fn check(&self, row: usize) -> Result<(), Fault> {
        let dials = self.reflectances.as_ref().map_or(Reflectance::default(), |column| column[row]);
        let ambient = self.ambients.as_ref().map_or(Vec3::ZERO, |column| column[row].0.iter().sum());
        finite(dials.reflectivity + dials.environment_gain + ambient.element_sum())
    }

    /// Of a plain mesh: one that is neither a mirror nor deformed.
    #[inline(always)]
    pub(crate) fn record(&self, pose: Pose, row: usize) -> MeshRecord {
        let layers = self.layers.as_ref().map_or(Layers::default(), |column| column[row]);
        let ambient =
            self.first_ambient.map(|first| first + row + 1).filter(|&number| number <= Ambient::MOST);
        let tags = u32::from(layers.0) | (ambient.unwrap_or(0) as u32) << 16;
        let reflectance = self.reflectances.as_ref().map_or(Reflectance::default(), |column| column[row]);
        MeshRecord { pose, tags, reflectance, deformation: 0 }
    }
}

impl Kind for Handle<Mesh> {
    type Record = MeshRecord;
    type Key = MeshBatch;
    type Columns<'a> = MeshColumns<'a>;
    const NAME: &'static str = "mesh";
    const CASTS_SHADOWS: bool = true;
    const IS_MESH: bool = true;

    fn columns<'a>(world: &World, archetype: &'a Archetype) -> MeshColumns<'a> {
        let first_deformed = first_row(world, archetype, DeformedRows::include);
        MeshColumns {
            first_deformed,
            first_ambient: first_row(world, archetype, Archetype::has::<Ambient>),
            materials: archetype.get::<&Handle<Material>>(),
            layers: archetype.get::<&Layers>(),
            reflectances: archetype.get::<&Reflectance>(),
            ambients: archetype.get::<&Ambient>(),
            mirror: archetype.has::<Mirror>() && first_deformed.is_none(),
        }
    }

    #[inline(always)]
    fn local_bounds(&self, assets: &Assets) -> Result<Aabb, Fault> {
        assets.get(*self).map(Mesh::bounds).ok_or(Fault::NoSuchMesh)
    }

    #[inline(always)]
    fn reaches<const N: usize>(meshes: [&Self; N], assets: &Assets) -> [f32; N] {
        let mut reaches = [0.0; N];
        for (reach, mesh) in reaches.iter_mut().zip(meshes) {
            *reach = assets.get(*mesh).map_or(f32::NAN, Mesh::reach);
        }
        reaches
    }

    #[inline(always)]
    fn common_bounds(meshes: &[Self], assets: &Assets) -> Option<Aabb> {
        let first = *meshes.first()?;
        // Without a short circuit the comparison takes a few vector instructions.
        let same = meshes.iter().fold(0, |unlike, mesh| unlike | mesh.bits() ^ first.bits()) == 0;
        assets.get(first).filter(|_| same).map(Mesh::bounds)
    }

    #[inline(always)]
    fn prefetch(columns: &MeshColumns<'_>, first: usize, count: usize) {
        if let Some(materials) = &columns.materials {
            prefetch::rows(materials, first, count);
        }
    }

    #[inline(always)]
    fn extract(
        &self,
        pose: &Affine3A,
        columns: &MeshColumns<'_>,
        row: usize,
        assets: &Assets,
    ) -> Result<(MeshRecord, MeshBatch), Fault> {
        let material = columns.materials.as_ref().map(|column| column[row]);
        if let Some(material) = material {
            assets.sound_material(material)?;
        }
        columns.check(row)?;
        let deformation = columns.first_deformed.map_or(0, |first| first + row + 1) as u32;
        let (material, flipped) = (material.map(Handle::slot), pose.matrix3.determinant() < 0.0);
        let batch = MeshBatch::new(self.slot(), material, columns.mirror, flipped, deformation > 0);
        let plain = columns.record(pose.into(), row);
        Ok((MeshRecord { tags: plain.tags | u32::from(columns.mirror) << 8, deformation, ..plain }, batch))
    }

    fn of_meshes(job: &mut Job<Self>) -> Option<&mut Job<Self>> {
        Some(job)
    }

    #[inline(always)]
    fn extract_lanes<S: Simd>(
        job: &mut Job<Self>,
        columns: (&[Self], &MeshColumns<'_>),
        picks: Picks<'_>,
        poses: &PoseLanes<S>,
        assets: &Assets,
    ) -> Option<()> {
        job.push_plain(columns, picks, poses, assets)
    }
}

/// A [`Reflective`] and its box.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the component's")]
pub struct ReflectiveRecord {
    pub pose: Pose,
    pub tint: Vec3,
    pub strength: f32,
    pub reach: f32,
    pub thickness: f32,
    pub steps: u32,
    pub facing_cos: f32,
    pub fresnel: u32,
    pub roughness: f32,
    padding: [u32; 2],
}

impl Extract for Reflective {
    type Record = ReflectiveRecord;
    const NAME: &'static str = "reflective";

    #[inline(always)]
    fn record(&self, pose: &Affine3A) -> Result<ReflectiveRecord, Fault> {
        finite(
            self.tint.element_sum()
                + self.strength
                + self.reach
                + self.thickness
                + self.facing_cos
                + self.roughness,
        )?;
        Ok(ReflectiveRecord {
            pose: solid(pose)?,
            tint: self.tint,
            strength: self.strength.clamp(0.0, 1.0),
            reach: self.reach,
            thickness: self.thickness,
            steps: self.steps,
            facing_cos: self.facing_cos,
            fresnel: self.fresnel.into(),
            roughness: self.roughness.clamp(0.0, 1.0),
            padding: [0; 2],
        })
    }
}

/// A sum is finite only if its terms are.
#[inline(always)]
pub(crate) fn finite(sum: f32) -> Result<(), Fault> {
    if sum.is_finite() { Ok(()) } else { Err(Fault::BadValue) }
}

/// The shaders invert a box's pose.
#[inline(always)]
pub(crate) fn solid(pose: &Affine3A) -> Result<Pose, Fault> {
    match pose.matrix3.determinant() {
        volume if volume.is_normal() => Ok(pose.into()),
        volume if volume.is_finite() => Err(Fault::FlatBox),
        _ => Err(Fault::NotFinite),
    }
}
