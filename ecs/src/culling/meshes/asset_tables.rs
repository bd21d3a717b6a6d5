//! Compact copies of the asset data that culling reads for every mesh entity.
//!
//! The asset store's slots are hundreds of bytes apart, so thousands of them would not stay in the cache.

use glam::Vec3;

use crate::{
    assets::{Assets, Handle, Material, Mesh},
    culling::row_set::BLOCK,
    geometry::Aabb,
};

/// Tables by asset slot, rebuilt whenever a store's revision changes.
///
/// A handle's generation is unique across all stores, so comparing it validates the handle.
#[derive(Default)]
pub(crate) struct AssetTables {
    mesh_revision: Option<u64>,
    /// Each mesh's generation in the high half, and the bits of its radius in the low. The length is a power of two.
    radii: Vec<u64>,
    pub bounds: Vec<Aabb>,
    /// Whether the bounds of every mesh contain its origin.
    pub centered: bool,
    material_revision: Option<u64>,
    /// Each material's generation if it is valid, or else 0.
    materials: Vec<u32>,
}

impl AssetTables {
    pub fn update(&mut self, assets: &Assets) {
        let (meshes, materials) = (assets.all::<Mesh>(), assets.all::<Material>());
        if self.mesh_revision.replace(meshes.revision()) != Some(meshes.revision()) {
            self.radii.clear();
            self.radii.resize(meshes.slots().len().next_power_of_two(), 0);
            self.bounds.resize(self.radii.len(), Aabb::UNIT);
            self.centered = true;
            for (handle, bounds) in meshes.iter().map(|(handle, mesh)| (handle, mesh.bounds())) {
                self.radii[handle.slot()] =
                    u64::from(handle.generation()) << 32 | u64::from(bounds.radius().to_bits());
                self.bounds[handle.slot()] = bounds;
                self.centered &= bounds.contains(Vec3::ZERO);
            }
        }
        if self.material_revision.replace(materials.revision()) != Some(materials.revision()) {
            self.materials.clear();
            self.materials.resize(materials.slots().len(), 0);
            for (handle, _) in materials.iter().filter(|&(handle, _)| assets.valid_material(handle).is_ok()) {
                self.materials[handle.slot()] = handle.generation();
            }
        }
    }

    /// Writes the radius of each mesh, or NaN if it does not exist.
    #[inline(always)]
    pub fn radii(&self, meshes: &[Handle<Mesh>], radii: &mut [f32]) {
        let Some(mask) = self.radii.len().checked_sub(1) else { return };
        // The loads have a loop of their own, so that the checks are vectorised.
        let mut entries = [0; BLOCK];
        for (entry, mesh) in entries.iter_mut().zip(meshes) {
            *entry = self.radii[mesh.slot() & mask];
        }
        for ((radius, entry), mesh) in radii.iter_mut().zip(&entries).zip(meshes) {
            *radius = if (entry >> 32) as u32 == mesh.generation() {
                f32::from_bits(*entry as u32)
            } else {
                f32::NAN
            };
        }
    }

    #[inline(always)]
    pub fn bounds(&self, mesh: Handle<Mesh>) -> Option<Aabb> {
        ((self.radii.get(mesh.slot())? >> 32) as u32 == mesh.generation()).then(|| self.bounds[mesh.slot()])
    }

    /// A test of whether a material exists and passes [`Material::check`].
    #[inline(always)]
    pub fn valid_materials(&self) -> impl Fn(Handle<Material>) -> bool {
        let generations = &self.materials[..];
        |material| generations.get(material.slot()) == Some(&material.generation())
    }
}
