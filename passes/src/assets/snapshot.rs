//! The GPU's assets at one moment.

use std::sync::Arc;

use specula_ecs::{Handle, Image, Panorama, SurfaceShader, records::MeshBatch};
use specula_framegraph::Shader;

use super::{
    attachments::Attachments,
    decals::DecalImages,
    geometry::TooLarge,
    material_table::MaterialTable,
    material_traits::MaterialTraits,
    mesh::{GeometryBuffers, GpuMesh},
    oversized::Oversized,
    panorama::GpuPanorama,
    slots::Slots,
    surface_shader::GpuSurfaceShader,
};
use crate::shader::ShaderError;

/// A snapshot of the meshes, images and materials on one device. A clone is cheap, and keeps them all alive
/// and unchanged, whatever happens to the asset store: so an extracted frame holds one.
#[derive(Clone)]
pub struct GpuAssets {
    pub(crate) decals: DecalImages,
    pub(super) meshes: Slots<Result<GpuMesh, TooLarge>>,
    pub(super) images: Slots<wgpu::Texture>,
    pub(super) panoramas: Slots<GpuPanorama>,
    pub(super) materials: Arc<MaterialTable>,
    pub(super) shaders: Slots<GpuSurfaceShader>,
    pub(super) geometry: Arc<GeometryBuffers>,
    /// Bound for the meshes that have no deformation streams.
    pub(super) no_streams: wgpu::BindGroup,
    pub(super) multi_draw: bool,
    pub(super) most_binding_bytes: u64,
    pub(super) oversized: Arc<[Oversized]>,
    /// The most that any mesh needs, whatever its material.
    pub(super) mesh_attachments: Attachments,
    pub(super) brdf_table: wgpu::Texture,
}

impl GpuAssets {
    /// The longest side that decals' images were shrunk to, if they did not all fit their atlas.
    pub fn decal_image_limit(&self) -> Option<u32> {
        self.decals.limit()
    }

    /// The assets that the device cannot hold as they are.
    pub fn oversized(&self) -> &[Oversized] {
        &self.oversized
    }

    /// The shaders that materials name and the store lacks. Those materials are drawn without.
    pub fn missing_shaders(&self) -> impl Iterator<Item = Handle<SurfaceShader>> {
        self.materials.missing_shaders.iter().copied()
    }

    /// The images that materials name and the store lacks. White stands in for them.
    pub fn missing_images(&self) -> impl Iterator<Item = Handle<Image>> {
        self.materials.missing_images.iter().copied()
    }

    /// What is wrong with materials' own shaders. The last that compiled stands in for each, or else none.
    pub fn shader_errors(&self) -> impl Iterator<Item = ShaderError> {
        self.shaders.iter().filter_map(GpuSurfaceShader::error)
    }

    /// A pass's shader, with a material's own in it.
    pub(crate) fn with_surface_shader(&self, pass: &Shader, own: Option<Handle<SurfaceShader>>) -> Shader {
        own.and_then(|own| self.shaders.get(own.slot()))
            .map_or_else(|| pass.clone(), |own| own.in_place_of(pass))
    }

    /// `None` for a mesh that the device cannot hold.
    pub(crate) fn mesh(&self, batch: MeshBatch) -> Option<&GpuMesh> {
        self.meshes.get(batch.mesh())?.as_ref().ok()
    }

    pub(crate) fn material(&self, batch: MeshBatch) -> &MaterialTraits {
        &self.materials.row(batch).traits
    }

    pub(crate) fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    pub(crate) fn geometry(&self) -> &GeometryBuffers {
        &self.geometry
    }

    pub(crate) fn no_streams(&self) -> &wgpu::BindGroup {
        &self.no_streams
    }

    /// Whether indirect draws may start at any instance, which one multi-draw of several meshes needs.
    pub(crate) fn multi_draw(&self) -> bool {
        self.multi_draw
    }

    /// The device's limit for one storage buffer binding.
    pub(crate) fn most_binding_bytes(&self) -> u64 {
        self.most_binding_bytes
    }

    pub(crate) fn image(&self, image: Handle<Image>) -> &wgpu::Texture {
        self.images.get(image.slot()).expect("a frame is drawn with the snapshot of its extraction")
    }

    pub(crate) fn panorama(&self, panorama: Handle<Panorama>) -> &GpuPanorama {
        self.panoramas.get(panorama.slot()).expect("a frame is drawn with the snapshot of its extraction")
    }

    pub(crate) fn attachments(&self) -> Attachments {
        self.mesh_attachments.max(self.materials.attachments)
    }

    pub(crate) fn brdf_table(&self) -> &wgpu::Texture {
        &self.brdf_table
    }
}
