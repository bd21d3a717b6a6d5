//! The asset store's twin on the GPU: a cache that follows every edit, and can be thrown away.

mod codec;
mod decals;
pub(crate) mod factors;
mod image;
mod material;
mod mesh;
mod oversized;
mod pages;
mod panorama;
mod slots;
mod solid;
mod streams;
mod surface_shader;

pub use decals::DecalImages;
use glam::Vec3;
pub(crate) use material::GpuMaterial;
pub(crate) use mesh::{GpuMesh, VERTEX_BUFFERS};
pub use oversized::Oversized;
use specula_ecs::{Assets, Handle, Image, Material, Mesh, MeshBatch, Panorama, SurfaceShader, Vertex};
use specula_framegraph::{Error, Executor, Graph, Shader};

use self::{
    material::Samplers,
    mesh::{MeshUploader, TooLarge},
    panorama::GpuPanorama,
    slots::Slots,
    surface_shader::GpuSurfaceShader,
};
use crate::{ShaderError, steps, surfaces::Detail};

/// Meshes, images and materials on one device.
pub struct GpuAssets {
    /// These follow what is extracted, and not the store.
    pub decals: DecalImages,
    device: wgpu::Device,
    queue: wgpu::Queue,
    meshes: Slots<Result<GpuMesh, TooLarge>>,
    images: Slots<wgpu::Texture>,
    panoramas: Slots<GpuPanorama>,
    materials: Slots<GpuMaterial>,
    shaders: Slots<GpuSurfaceShader>,
    samplers: Samplers,
    white: wgpu::TextureView,
    /// Bound for the meshes that have none.
    no_streams: wgpu::BindGroup,
    /// Stands in for one that is too large. It has no area.
    no_mesh: GpuMesh,
    oversized: Vec<Oversized>,
    /// The most that any of them needs.
    detail: Detail,
    default_material: GpuMaterial,
    brdf_table: wgpu::Texture,
}

impl GpuAssets {
    /// Submits the little that every frame needs.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, executor: &mut Executor) -> Result<Self, Error> {
        let mut graph = Graph::new(device);
        let table = steps::brdf_table(&mut graph);
        let table = graph.export(table);
        executor.submit(graph, queue)?;

        let white = image::white(device, queue).create_view(&Default::default());
        let mut samplers = Samplers::default();
        let default_material =
            GpuMaterial::new(device, executor, &mut samplers, &Material::default(), |_| None, &white)?;
        let no_streams = mesh::no_streams(device, executor)?;
        let point = Mesh::new(vec![Vertex::new(Vec3::ZERO, Vec3::Y, Default::default())], vec![0; 3]);
        let no_mesh = MeshUploader::new(device, queue, &no_streams)
            .upload(executor, &point.expect("it is a triangle"))?
            .expect("any device holds one vertex");
        Ok(Self {
            no_mesh,
            oversized: Vec::new(),
            detail: Detail::Plain,
            decals: DecalImages::new(device, queue),
            device: device.clone(),
            queue: queue.clone(),
            meshes: Slots::default(),
            images: Slots::default(),
            panoramas: Slots::default(),
            materials: Slots::default(),
            shaders: Slots::default(),
            brdf_table: table.texture().expect("the graph has run").clone(),
            no_streams,
            samplers,
            white,
            default_material,
        })
    }

    /// Uploads what is new or edited, and frees what is gone. With no change it costs nothing.
    pub fn follow(&mut self, assets: &Assets, executor: &mut Executor) -> Result<(), Error> {
        let Self { device, queue, images, samplers, white, .. } = self;
        let mut uploader = MeshUploader::new(device, queue, &self.no_streams);
        let upload = |mesh: &Mesh, _: Option<&_>| uploader.upload(executor, mesh);
        let meshes = self.meshes.follow(assets.all(), |_| false, upload)?;
        let shaders = self.shaders.follow(
            assets.all(),
            |_| false,
            |shader, was| Ok(GpuSurfaceShader::new(shader, was)),
        )?;

        let mut fresh = Vec::new();
        let mut mipmapped = |texture: &wgpu::Texture| fresh.push(texture.clone());
        let upload =
            |image: &Image, _: Option<&_>| Ok(image::upload(device, queue, image)).inspect(&mut mipmapped);
        let uploads = images.follow(assets.all(), |_| false, upload)?;
        let upload = |panorama: &Panorama, _: Option<&_>| {
            Ok(GpuPanorama::new(device, queue, panorama)).inspect(|made| mipmapped(&made.texture))
        };
        let panoramas = self.panoramas.follow(assets.all(), |_| false, upload)?;
        if !fresh.is_empty() {
            let mut graph = Graph::new(device);
            for texture in &fresh {
                let mut image = graph.import_texture("image", texture);
                steps::mipmaps(&mut graph, &mut image);
            }
            executor.submit(graph, queue)?;
        }
        if uploads || shaders {
            self.materials.check_again();
        }

        let find = |image: Handle<Image>| assets.get(image).and(images.get(image.slot()));
        let upload = |material: &Material, _: Option<&GpuMaterial>| {
            let mut made = GpuMaterial::new(device, executor, samplers, material, find, white)?;
            made.missing_shader = made.material.shader.take_if(|&mut shader| assets.get(shader).is_none());
            Ok(made)
        };
        let stale = |made: &GpuMaterial| {
            !made.shows(find) || made.material.shader.is_some_and(|shader| assets.get(shader).is_none())
        };
        if self.materials.follow(assets.all(), stale, upload)? || meshes {
            let of_meshes = self.meshes.iter().flatten().map(|mesh| Detail::of_topology(mesh.topology));
            let of_materials = self.materials.iter().map(|made| Detail::of_material(&made.material));
            self.detail = of_meshes.chain(of_materials).fold(Detail::Plain, Detail::max);
        }
        if meshes || uploads || panoramas {
            self.oversized = self.find_oversized(assets).collect();
        }
        Ok(())
    }

    /// The assets that the device cannot hold as they are.
    pub fn oversized(&self) -> &[Oversized] {
        &self.oversized
    }

    /// The shaders that materials name and the store lacks. Those materials are drawn without.
    pub fn missing_shaders(&self) -> impl Iterator<Item = Handle<SurfaceShader>> {
        self.materials.iter().filter_map(|material| material.missing_shader)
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
        let mesh =
            self.meshes.get(batch.mesh()).expect("frames are extracted from the assets that were followed");
        mesh.as_ref().unwrap_or(&self.no_mesh)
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

    pub(crate) fn detail(&self) -> Detail {
        self.detail
    }

    pub(crate) fn brdf_table(&self) -> &wgpu::Texture {
        &self.brdf_table
    }

    fn find_oversized(&self, assets: &Assets) -> impl Iterator<Item = Oversized> {
        let shrunk = |size| oversized::shrunk_size(&self.device, size);
        let images = assets.all::<Image>().iter().filter_map(move |(image, it)| {
            Some(Oversized::Image { image, size: it.size(), shrunk: shrunk(it.size())? })
        });
        let panoramas = assets.all::<Panorama>().iter().filter_map(move |(panorama, it)| {
            Some(Oversized::Panorama { panorama, size: it.size(), shrunk: shrunk(it.size())? })
        });
        let meshes = assets.all::<Mesh>().iter().filter_map(|(mesh, _)| {
            let &TooLarge { bytes, most } = self.meshes.get(mesh.slot())?.as_ref().err()?;
            Some(Oversized::Mesh { mesh, bytes, most })
        });
        images.chain(panoramas).chain(meshes)
    }
}
