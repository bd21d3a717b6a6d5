//! The asset store's twin on the GPU: a cache that follows every edit, and can be thrown away.

mod decals;
pub(crate) mod factors;
mod image;
mod material;
mod mesh;
mod panorama;
mod slots;
mod streams;
mod surface_shader;

pub use decals::DecalImages;
use glam::UVec2;
pub(crate) use material::GpuMaterial;
pub(crate) use mesh::{GpuMesh, VERTEX_BUFFERS};
use specula_ecs::{Assets, Handle, Image, Material, MeshBatch, Panorama, SurfaceShader};
use specula_framegraph::{Executor, Graph, Shader, TextureDesc};

use self::{material::Samplers, panorama::GpuPanorama, slots::Slots, surface_shader::GpuSurfaceShader};
use crate::{ShaderError, steps, view::HDR};

/// Meshes, images and materials on one device.
pub struct GpuAssets {
    /// These follow what is extracted, and not the store.
    pub decals: DecalImages,
    device: wgpu::Device,
    queue: wgpu::Queue,
    meshes: Slots<GpuMesh>,
    images: Slots<wgpu::Texture>,
    panoramas: Slots<GpuPanorama>,
    materials: Slots<GpuMaterial>,
    shaders: Slots<GpuSurfaceShader>,
    samplers: Samplers,
    white: wgpu::Texture,
    /// Bound for the meshes that have none.
    no_streams: wgpu::BindGroup,
    default_material: GpuMaterial,
    brdf_table: wgpu::Texture,
}

/// An asset that the device cannot hold.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum AssetError {
    #[error("an image is {} x {}, and the device allows sides of {most}", size.x, size.y)]
    ImageTooLarge { size: UVec2, most: u32 },
    #[error("a mesh needs a buffer of {bytes} bytes, and the device allows {most}")]
    MeshTooLarge { bytes: u64, most: u64 },
    #[error(transparent)]
    Graph(#[from] specula_framegraph::Error),
}

impl GpuAssets {
    /// Submits the little that every frame needs.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        executor: &mut Executor,
    ) -> Result<Self, AssetError> {
        let mut graph = Graph::new(device);
        let table = steps::brdf_table(&mut graph, TextureDesc::new(HDR, [32, 32]));
        let table = graph.export(table);
        executor.submit(graph, queue)?;

        let (white, mut samplers) = (image::white(device, queue)?, Samplers::default());
        let default_material =
            GpuMaterial::new(device, executor, &mut samplers, &Material::default(), |_| None, &white)?;
        Ok(Self {
            decals: DecalImages::new(device, queue),
            device: device.clone(),
            queue: queue.clone(),
            meshes: Slots::default(),
            images: Slots::default(),
            panoramas: Slots::default(),
            materials: Slots::default(),
            shaders: Slots::default(),
            brdf_table: table.texture().expect("the graph has run").clone(),
            no_streams: mesh::no_streams(device, executor)?,
            samplers,
            white,
            default_material,
        })
    }

    /// Uploads what is new or edited, and frees what is gone. With no change it costs nothing.
    pub fn follow(&mut self, assets: &Assets, executor: &mut Executor) -> Result<(), AssetError> {
        let Self { device, queue, images, samplers, white, .. } = self;
        self.meshes.follow(
            assets.all(),
            |_| false,
            |mesh, _| GpuMesh::new(device, executor, mesh, &self.no_streams),
        )?;

        self.shaders.follow(assets.all(), |_| false, |shader, was| Ok(GpuSurfaceShader::new(shader, was)))?;

        let mut fresh = Vec::new();
        let uploads = images.follow(
            assets.all(),
            |_| false,
            |image, _| image::upload(device, queue, image).inspect(|texture| fresh.push(texture.clone())),
        );
        let panoramas = self.panoramas.follow(
            assets.all(),
            |_| false,
            |panorama, _| {
                GpuPanorama::new(device, queue, panorama).inspect(|made| fresh.push(made.texture.clone()))
            },
        );
        // What was uploaded gets its mipmaps even if something after it failed.
        if !fresh.is_empty() {
            let mut graph = Graph::new(device);
            for texture in &fresh {
                let mut image = graph.import_texture("image", texture);
                steps::mipmaps(&mut graph, &mut image);
            }
            executor.submit(graph, queue)?;
        }
        if uploads? {
            self.materials.check_again();
        }
        panoramas?;

        let find = |image: Handle<Image>| assets.get(image).and(images.get(image.slot()));
        let upload = |material: &Material, _: Option<&GpuMaterial>| {
            GpuMaterial::new(device, executor, samplers, material, find, white)
        };
        self.materials.follow(assets.all(), |material| !material.shows(find), upload).map(drop)
    }

    /// Makes the next [`follow`](Self::follow) undo what a camera drew into an image.
    pub fn restore(&mut self, image: Handle<Image>) {
        self.images.discard(image.slot());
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
        self.meshes.get(batch.mesh()).expect("frames are extracted from the assets that were followed")
    }

    pub(crate) fn material(&self, batch: MeshBatch) -> &GpuMaterial {
        batch.material().and_then(|slot| self.materials.get(slot)).unwrap_or(&self.default_material)
    }

    pub(crate) fn image(&self, image: Handle<Image>) -> &wgpu::Texture {
        self.images.get(image.slot()).expect("frames are extracted from the assets that were followed")
    }

    pub(crate) fn panorama(&self, panorama: Handle<Panorama>) -> &GpuPanorama {
        self.panoramas.get(panorama.slot()).expect("frames are extracted from the assets that were followed")
    }

    pub(crate) fn brdf_table(&self) -> &wgpu::Texture {
        &self.brdf_table
    }
}
