//! The GPU's assets at one moment.

use std::sync::Arc;

use specula_ecs::{Handle, Image, Panorama, SurfaceShader, records::MeshBatch};
use specula_framegraph::Shader;

use super::{
    attachments::Attachments,
    decals::DecalImages,
    material::GpuMaterial,
    mesh::{GpuMesh, TooLarge},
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
    pub(super) materials: Slots<GpuMaterial>,
    pub(super) shaders: Slots<GpuSurfaceShader>,
    /// Stands in for a mesh that is too large. It has no area.
    pub(super) no_mesh: Arc<GpuMesh>,
    pub(super) default_material: Arc<GpuMaterial>,
    pub(super) oversized: Arc<[Oversized]>,
    /// The most that any mesh or material needs.
    pub(super) attachments: Attachments,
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
        self.materials.iter().filter_map(|material| material.missing_shader)
    }

    /// The images that materials name and the store lacks. White stands in for them.
    pub fn missing_images(&self) -> impl Iterator<Item = Handle<Image>> {
        self.materials.iter().flat_map(GpuMaterial::missing_images)
    }

    /// What is wrong with materials' own shaders. The last that compiled stands in for each, or else none.
    pub fn shader_errors(&self) -> impl Iterator<Item = ShaderError> {
        self.shaders.iter().filter_map(GpuSurfaceShader::error)
    }

    /// A pass's shader, with a material's own in it.
    pub(crate) fn styled(&self, pass: &Shader, own: Option<Handle<SurfaceShader>>) -> Shader {
        own.and_then(|own| self.shaders.get(own.slot()))
            .map_or_else(|| pass.clone(), |own| own.in_place_of(pass))
    }

    pub(crate) fn mesh(&self, batch: MeshBatch) -> &GpuMesh {
        let mesh =
            self.meshes.get(batch.mesh()).expect("a frame is drawn with the snapshot of its extraction");
        mesh.as_ref().unwrap_or(&self.no_mesh)
    }

    pub(crate) fn material(&self, batch: MeshBatch) -> &GpuMaterial {
        batch.material().and_then(|slot| self.materials.get(slot)).unwrap_or(&self.default_material)
    }

    pub(crate) fn image(&self, image: Handle<Image>) -> &wgpu::Texture {
        self.images.get(image.slot()).expect("a frame is drawn with the snapshot of its extraction")
    }

    pub(crate) fn panorama(&self, panorama: Handle<Panorama>) -> &GpuPanorama {
        self.panoramas.get(panorama.slot()).expect("a frame is drawn with the snapshot of its extraction")
    }

    pub(crate) fn attachments(&self) -> Attachments {
        self.attachments
    }

    pub(crate) fn brdf_table(&self) -> &wgpu::Texture {
        &self.brdf_table
    }
}
