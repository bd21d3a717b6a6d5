//! The fast path for rigid meshes, which are most of any world.

use std::ops::Range;

use fearless_simd::dispatch;
use glam::{Vec3, Vec4};

use super::{
    asset_tables::AssetTables,
    batch_cache::{BatchCache, MISS},
};
use crate::{
    assets::{Assets, Handle, Mesh},
    culling::{
        batch_table::BatchTable,
        components::{ComponentColumns, Stages},
        job::Job,
        pose_column::VisiblePoses,
        spheres::Spheres,
    },
    error::Fault,
    geometry::{Aabb, Pose},
    poses::{DeformedMesh, Poses},
    records::MeshBatch,
    simd::{ColumnAddress, Prefetcher, append_with},
};

type MeshArchetype<'a> = ComponentColumns<'a, Handle<Mesh>>;

/// The tables that let meshes be culled and extracted without a look at the asset store.
#[derive(Default)]
pub(crate) struct MeshStages {
    pub assets: AssetTables,
    batches: BatchCache,
}

impl MeshStages {
    pub(in crate::culling) fn update(&mut self, assets: &Assets, batches: &BatchTable<MeshBatch>) {
        self.assets.update(assets);
        self.batches.update(batches, &self.assets);
    }
}

impl Stages<Handle<Mesh>> for MeshStages {
    fn deformed<'p>(&self, poses: &'p Poses, index: usize) -> Option<&'p [DeformedMesh]> {
        poses.deformed.of_archetype(index)
    }

    fn local_bounds(&self, &mesh: &Handle<Mesh>, _: &Assets) -> Result<Aabb, Fault> {
        self.assets.bounds(mesh).ok_or(Fault::NoSuchMesh)
    }

    fn margins(&self, columns: &MeshArchetype<'_>) -> Option<impl Fn(usize) -> Vec3> {
        let materials = columns.optional.materials().filter(|_| self.assets.any_displaces())?;
        Some(|row: usize| self.assets.displacement(materials[row].slot()))
    }

    #[inline(always)]
    fn radii(
        &self,
        columns: &MeshArchetype<'_>,
        block: Range<usize>,
        spheres: &mut Spheres,
        prefetcher: &mut Prefetcher,
    ) {
        spheres.centered = self.assets.centered;
        self.assets.radii(&columns.components[block], &mut spheres.radii, prefetcher);
    }

    fn extracted_column(&self, columns: &MeshArchetype<'_>, first: usize) -> ColumnAddress {
        match columns.optional.rigid_materials() {
            Some(materials) => ColumnAddress::of(&materials[first..]),
            None => ColumnAddress::of(&columns.components[first..]),
        }
    }

    fn extract(
        &self,
        columns: &MeshArchetype<'_>,
        first: usize,
        visible: &VisiblePoses,
        job: &mut Job<Handle<Mesh>>,
    ) {
        if self.extract_rigid(columns, first, visible, job).is_none() {
            job.has_deformed |= columns.poses.has_bounds();
            columns.extract_each(first, visible, job);
        }
    }
}

impl MeshStages {
    /// Extracts a block of rigid meshes. If any row is invalid or not rigid, it pushes no record and returns
    /// `None`: the block then needs the general path.
    fn extract_rigid(
        &self,
        columns: &MeshArchetype<'_>,
        first: usize,
        visible: &VisiblePoses,
        job: &mut Job<Handle<Mesh>>,
    ) -> Option<()> {
        let (optional, rows) = (&columns.optional, &job.visibility.rows);
        let materials = &optional.rigid_materials().filter(|_| visible.finite)?[first..];
        // A missing mesh has a radius of NaN, so the box test has removed it.
        let meshes = &columns.components[first..][..materials.len()];
        let batches = &mut job.batches[..rows.len()];
        self.batches.look_up(rows, (meshes, materials), &visible.determinants, batches);
        if batches.contains(&MISS) {
            for ((row, &determinant), batch) in rows.iter().zip(&visible.determinants).zip(batches) {
                if *batch == MISS {
                    let material = self.assets.valid_material(materials[row].slot());
                    let material = material.filter(|&valid| valid == materials[row])?;
                    let key = MeshBatch::new(meshes[row], Some(material), determinant < 0.0);
                    *batch = columns.pass.batches.number_of(key, &mut job.new_keys);
                }
            }
        }

        let (poses, records) = (&visible.poses[..rows.len()], &mut job.records);
        dispatch!(columns.pass.context.poses.instruction_set.level, _ => match optional.common_record() {
            Some(common) => {
                // As four vectors a record is copied in fewer moves than field by field.
                let [.., tail]: [Vec4; 4] = bytemuck::cast(common);
                append_with(records, poses.len(), |index| {
                    let Pose([x, y, z]) = poses[index];
                    bytemuck::cast([x, y, z, tail])
                });
                Some(())
            }
            None => {
                rows.iter().try_for_each(|row| optional.check(first + row)).ok()?;
                append_with(records, poses.len(), |index| optional.record(poses[index], first + rows.get(index)));
                Some(())
            }
        })
    }
}
