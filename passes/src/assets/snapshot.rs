//! The GPU's assets at one moment.

use std::sync::Arc;

use specula_ecs::{ColorLut, Handle, Image, Mesh, Panorama, SurfaceShader, records::MeshBatch};
use specula_framegraph::Shader;

use super::{
    attachments::Attachments,
    budget::Uploads,
    decals::DecalImages,
    geometry::MeshUpload,
    material_table::MaterialTable,
    material_traits::MaterialTraits,
    mesh::{GeometryBuffers, GpuMesh},
    multi_draw::MultiDraw,
    oversized::Oversized,
    slots::Slots,
    surface_shader::GpuSurfaceShader,
    texture::GpuTexture,
};
use crate::shader::{BINDLESS_GBUFFER, GBUFFER, ShaderError};

/// A snapshot of the meshes, images and materials on one device. A clone is cheap, and keeps them all alive
/// and unchanged, whatever happens to the asset store: so an extracted frame holds one.
#[derive(Clone)]
pub struct GpuAssets {
    pub(crate) decals: DecalImages,
    pub(super) meshes: Slots<Mesh, MeshUpload>,
    pub(super) images: Slots<Image, GpuTexture>,
    pub(super) panoramas: Slots<Panorama, GpuTexture>,
    pub(super) luts: Slots<ColorLut, wgpu::Buffer>,
    pub(super) materials: Arc<MaterialTable>,
    pub(super) shaders: Slots<SurfaceShader, GpuSurfaceShader>,
    pub(super) geometry: Arc<GeometryBuffers>,
    /// Bound for the meshes that have no deformation streams.
    pub(super) no_streams: wgpu::BindGroup,
    pub(super) multi_draw: Option<MultiDraw>,
    pub(super) most_binding_bytes: u64,
    pub(super) oversized: Arc<[Oversized]>,
    pub(super) uploads: Uploads,
    /// The G-buffer attachments that the most demanding mesh needs, whatever its material.
    pub(super) mesh_attachments: Attachments,
    pub(super) brdf_table: wgpu::Texture,
}

impl GpuAssets {
    /// The longest side that decals' images were shrunk to, if they did not all fit their atlas.
    pub fn decal_image_limit(&self) -> Option<u32> {
        self.decals.limit()
    }

    /// The frame's uploads, and the assets that are still pending.
    pub fn uploads(&self) -> Uploads {
        self.uploads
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

    /// The compile errors of surface shaders. Each shader's last valid version stands in for it, if it has one.
    pub fn shader_errors(&self) -> impl Iterator<Item = ShaderError> {
        self.shaders.iter().filter_map(GpuSurfaceShader::error)
    }

    /// A pass's shader, linked with a material's surface shader.
    pub(crate) fn with_surface_shader(&self, pass: &Shader, own: Option<Handle<SurfaceShader>>) -> Shader {
        own.and_then(|own| self.shaders.get(own.slot()))
            .map_or_else(|| pass.clone(), |own| own.variant_for(pass))
    }

    /// `None` if the device cannot hold the mesh, or if the mesh or the batch's material is pending.
    pub(crate) fn mesh(&self, batch: MeshBatch) -> Option<&GpuMesh> {
        self.meshes.get(batch.mesh())?.as_ref().ok().filter(|_| self.materials.row(batch).is_resident)
    }

    pub(crate) fn material(&self, batch: MeshBatch) -> &MaterialTraits {
        &self.materials.row(batch).traits
    }

    pub(crate) fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    /// The shader of the G-buffer pass on this device.
    pub(crate) fn gbuffer_shader(&self) -> &'static Shader {
        if self.materials.texture_array().is_some() { &BINDLESS_GBUFFER } else { &GBUFFER }
    }

    pub(crate) fn geometry(&self) -> &GeometryBuffers {
        &self.geometry
    }

    pub(crate) fn no_streams(&self) -> &wgpu::BindGroup {
        &self.no_streams
    }

    pub(crate) fn multi_draw(&self) -> Option<&MultiDraw> {
        self.multi_draw.as_ref()
    }

    /// The device's limit for one storage buffer binding.
    pub(crate) fn most_binding_bytes(&self) -> u64 {
        self.most_binding_bytes
    }

    pub(crate) fn image(&self, image: Handle<Image>) -> &wgpu::Texture {
        &self.images.get(image.slot()).expect("a render target is uploaded at once").texture
    }

    pub(crate) fn panorama(&self, panorama: Handle<Panorama>) -> &GpuTexture {
        self.panoramas.get(panorama.slot()).expect("a spawned panorama is uploaded at once")
    }

    pub(crate) fn color_lut(&self, lut: Handle<ColorLut>) -> Option<&wgpu::Buffer> {
        self.luts.get(lut.slot())
    }

    pub(crate) fn attachments(&self) -> Attachments {
        self.mesh_attachments.max(self.materials.attachments)
    }

    pub(crate) fn brdf_table(&self) -> &wgpu::Texture {
        &self.brdf_table
    }
}
