//! The fast path for rigid meshes, which are most of any world.

use std::ops::Range;

use fearless_simd::dispatch;

use super::asset_tables::AssetTables;
use crate::{
    assets::{Assets, Handle, Mesh},
    culling::{
        components::{ComponentColumns, Stages},
        job::Job,
        pose_column::VisiblePoses,
        row_set::RowList,
        spheres::Spheres,
        visibility::BlockVisibility,
    },
    error::Fault,
    geometry::Aabb,
    poses::{DeformedMesh, Poses},
    records::{MeshBatch, MeshRecord},
    simd::{append_with, prefetch_row},
};

type MeshArchetype<'a> = ComponentColumns<'a, Handle<Mesh>>;

impl Stages<Handle<Mesh>> for AssetTables {
    fn deformed<'p>(&self, poses: &'p Poses, index: usize) -> Option<&'p [DeformedMesh]> {
        poses.deformed.of_archetype(index)
    }

    fn local_bounds(&self, &mesh: &Handle<Mesh>, _: &Assets) -> Result<Aabb, Fault> {
        self.bounds(mesh).ok_or(Fault::NoSuchMesh)
    }

    #[inline(always)]
    fn radii(&self, columns: &MeshArchetype<'_>, block: Range<usize>, spheres: &mut Spheres) {
        spheres.centered = self.centered;
        self.radii(&columns.components[block], spheres.radii.as_flattened_mut());
    }

    fn prefetch(&self, columns: &MeshArchetype<'_>, first: usize, rows: &RowList) {
        if let Some(materials) = columns.others.rigid_materials() {
            rows.iter().for_each(|row| prefetch_row(materials, first + row));
        }
    }

    fn extract(
        &self,
        columns: &MeshArchetype<'_>,
        first: usize,
        visible: &VisiblePoses,
        job: &mut Job<Handle<Mesh>>,
    ) {
        let level = columns.pass.context.poses.instruction_set.level;
        if dispatch!(level, _ => extract_rigid(self, columns, first, visible, job)).is_none() {
            job.has_deformed |= columns.poses.has_bounds();
            columns.extract_each(first, visible, job);
        }
    }
}

/// Extracts a block without a look at the asset store. If any row is invalid or not rigid, it pushes no record.
#[inline(always)]
fn extract_rigid(
    tables: &AssetTables,
    columns: &MeshArchetype<'_>,
    first: usize,
    visible: &VisiblePoses,
    Job { records, new_keys, visibility: BlockVisibility { rows, .. }, batches, prefetcher, .. }: &mut Job<
        Handle<Mesh>,
    >,
) -> Option<()> {
    let materials = &columns.others.rigid_materials().filter(|_| visible.finite)?[first..];
    let meshes = &columns.components[first..][..materials.len()];
    let (mut number, is_valid, mut ahead) =
        (columns.pass.batches.numbering(new_keys), tables.valid_materials(), *prefetcher);
    // A missing mesh has a radius of NaN, so the box test has removed it.
    for ((row, &determinant), batch) in rows.iter().zip(visible.determinants.as_flattened()).zip(batches) {
        ahead.advance(3);
        let material = Some(materials[row]).filter(|&material| is_valid(material))?;
        *batch = number(MeshBatch::new(meshes[row], Some(material), determinant < 0.0));
    }
    *prefetcher = ahead;

    let (poses, others) = (&visible.poses[..rows.len()], &columns.others);
    match others.common_record() {
        Some(common) => {
            append_with(records, poses.len(), |index| MeshRecord { pose: poses[index], ..common })
        }
        None => {
            rows.iter().try_for_each(|row| others.check(first + row)).ok()?;
            append_with(records, poses.len(), |index| others.record(poses[index], first + rows.get(index)));
        }
    }
    Some(())
}
