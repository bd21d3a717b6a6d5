//! The GPU record of a mesh instance.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use hecs::{Archetype, ArchetypeColumn, World};

use super::{kind::Kind, mesh_batch::MeshBatch, validation::check_finite};
use crate::{
    archetypes::first_row,
    assets::{Assets, Handle, Material, Mesh},
    components::{Ambient, Billboard, Layers, Mirror, Reflectance},
    error::Fault,
    geometry::{Aabb, Pose},
    limits::MAX_AMBIENTS,
    poses::{DeformedMeshes, Deformers},
};

/// The GPU record of one mesh instance.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeshRecord {
    /// The pose, relative to the frame's origin.
    pub pose: Pose,
    /// The [`Layers`] in bits 0 to 7, bit 8 for a [`Mirror`], and from bit 16 the index of the [`Ambient`] plus 1.
    pub tags: u32,
    /// The multipliers of the entity's reflections.
    pub reflectance: Reflectance,
    /// The index in [`Deformations::records`](crate::extraction::Deformations::records) plus 1, or 0 for a rigid mesh.
    pub deformation: u32,
}

/// The optional components that go into the records of an archetype's meshes.
pub struct MeshColumns<'a> {
    first_ambient: Option<usize>,
    first_deformed: Option<usize>,
    materials: Option<ArchetypeColumn<'a, Handle<Material>>>,
    layers: Option<ArchetypeColumn<'a, Layers>>,
    reflectances: Option<ArchetypeColumn<'a, Reflectance>>,
    ambients: Option<ArchetypeColumn<'a, Ambient>>,
    mirror: bool,
    billboard: bool,
    /// False for rigid billboards, which have bounds among the deformed meshes, but need no deformation.
    moves_vertices: bool,
}

impl MeshColumns<'_> {
    /// Whether an archetype has components that override the defaults of its records.
    pub(crate) fn overridden_in(archetype: &Archetype) -> bool {
        archetype.has::<Layers>() || archetype.has::<Reflectance>() || archetype.has::<Ambient>()
    }

    #[inline(always)]
    pub(crate) fn materials(&self) -> Option<&[Handle<Material>]> {
        self.materials.as_deref()
    }

    /// The materials, if the archetype has them and its meshes are neither mirrors nor deformed.
    #[inline(always)]
    pub(crate) fn rigid_materials(&self) -> Option<&[Handle<Material>]> {
        self.materials().filter(|_| !self.mirror && self.first_deformed.is_none())
    }

    /// The [`record`](Self::record) of every row, if rows differ only in their poses.
    #[inline(always)]
    pub(crate) fn common_record(&self) -> Option<MeshRecord> {
        let same = self.layers.is_none() && self.reflectances.is_none() && self.first_ambient.is_none();
        same.then(|| self.record(Pose::IDENTITY, 0))
    }

    /// Checks that a row's overrides are finite.
    #[inline(always)]
    pub(crate) fn check(&self, row: usize) -> Result<(), Fault> {
        let reflectance = self.reflectances.as_ref().map_or(Reflectance::default(), |column| column[row]);
        let ambient = self.ambients.as_ref().map_or(Vec3::ZERO, |column| column[row].0.iter().sum());
        check_finite(reflectance.reflectivity + reflectance.environment_gain + ambient.element_sum())
    }

    /// A row's material, if that and its overrides are valid.
    #[inline(always)]
    fn checked_material(&self, row: usize, assets: &Assets) -> Result<Option<Handle<Material>>, Fault> {
        let material = self.materials.as_ref().map(|column| column[row]);
        if let Some(material) = material {
            assets.valid_material(material)?;
        }
        self.check(row).map(|()| material)
    }

    /// The record and the key of a row that has custom geometry.
    pub(crate) fn extract_drawable(
        &self,
        mesh: Option<Handle<Mesh>>,
        pose: &Affine3A,
        row: usize,
        assets: &Assets,
    ) -> Result<(MeshRecord, MeshBatch), Fault> {
        let (material, flipped) = (self.checked_material(row, assets)?, pose.matrix3.determinant() < 0.0);
        Ok((self.record(pose.into(), row), MeshBatch::of_drawable(mesh, material, flipped)))
    }

    /// A row's record, as if it were neither a mirror nor deformed.
    #[inline(always)]
    pub(crate) fn record(&self, pose: Pose, row: usize) -> MeshRecord {
        let layers = self.layers.as_ref().map_or(Layers::default(), |column| column[row]);
        let ambient =
            self.first_ambient.map(|first| first + row + 1).filter(|&number| number <= MAX_AMBIENTS);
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

    fn columns<'a>(world: &World, archetype: &'a Archetype) -> MeshColumns<'a> {
        let first_deformed = first_row(world, archetype, DeformedMeshes::include);
        MeshColumns {
            first_deformed,
            first_ambient: first_row(world, archetype, Archetype::has::<Ambient>),
            materials: archetype.get::<&Handle<Material>>(),
            layers: archetype.get::<&Layers>(),
            reflectances: archetype.get::<&Reflectance>(),
            ambients: archetype.get::<&Ambient>(),
            mirror: archetype.has::<Mirror>() && first_deformed.is_none(),
            billboard: archetype.has::<Billboard>(),
            moves_vertices: Deformers::move_vertices_in(archetype),
        }
    }

    #[inline(always)]
    fn local_bounds(&self, assets: &Assets) -> Result<Aabb, Fault> {
        assets.get(*self).map(Mesh::bounds).ok_or(Fault::NoSuchMesh)
    }

    #[inline(always)]
    fn common_bounds(meshes: &[Self], assets: &Assets) -> Option<Aabb> {
        let first = *meshes.first().filter(|&first| Some(first) == meshes.last())?;
        // Without a short circuit the comparison is vectorised.
        let same = meshes.iter().fold(0, |difference, mesh| difference | mesh.bits() ^ first.bits()) == 0;
        assets.get(first).filter(|_| same).map(Mesh::bounds)
    }

    #[inline(always)]
    fn extract(
        &self,
        pose: &Affine3A,
        columns: &MeshColumns<'_>,
        row: usize,
        assets: &Assets,
    ) -> Result<(MeshRecord, MeshBatch), Fault> {
        let material = columns.checked_material(row, assets)?;
        let first_deformed = columns.first_deformed.filter(|_| columns.moves_vertices);
        let deformation = first_deformed.map_or(0, |first| first + row + 1) as u32;
        let batch = MeshBatch::new(*self, material, pose.matrix3.determinant() < 0.0);
        let rigid = columns.record(pose.into(), row);
        let record = MeshRecord { tags: rigid.tags | u32::from(columns.mirror) << 8, deformation, ..rigid };
        Ok((record, batch.with(columns.mirror, deformation > 0, columns.billboard)))
    }
}
