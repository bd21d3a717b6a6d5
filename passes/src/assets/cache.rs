//! Keeps the GPU's assets up to date with the asset store.

use std::sync::Arc;

use glam::Vec3;
use specula_ecs::{Assets, Frame, Handle, Image, Material, Mesh, Panorama, Vertex};
use specula_framegraph::{Error, Executor, Graph};

use super::{
    attachments::Attachments,
    brdf_table,
    decals::{DecalCache, DecalImages},
    image,
    material::{GpuMaterial, Samplers},
    mesh::{self, MeshUploader, TooLarge},
    mipmaps,
    oversized::{self, Oversized},
    panorama::GpuPanorama,
    slots::Slots,
    snapshot::GpuAssets,
    surface_shader::GpuSurfaceShader,
};

/// Uploads assets to one device as they are added or edited, and frees them as they are removed.
pub struct AssetCache {
    current: GpuAssets,
    decals: DecalCache,
    device: wgpu::Device,
    queue: wgpu::Queue,
    samplers: Samplers,
    white: wgpu::TextureView,
    /// Bound for the meshes that have no deformation streams.
    no_streams: wgpu::BindGroup,
}

impl AssetCache {
    /// Submits the little that every frame needs.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, executor: &mut Executor) -> Result<Self, Error> {
        let mut graph = Graph::new(device);
        let table = brdf_table::integrate(&mut graph);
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
        let current = GpuAssets {
            decals: DecalImages::default(),
            meshes: Slots::default(),
            images: Slots::default(),
            panoramas: Slots::default(),
            materials: Slots::default(),
            shaders: Slots::default(),
            no_mesh: no_mesh.into(),
            default_material: default_material.into(),
            oversized: Arc::default(),
            attachments: Attachments::Plain,
            brdf_table: table.texture().expect("the graph has run").clone(),
        };
        let (device, queue, decals) = (device.clone(), queue.clone(), DecalCache::new(device, queue));
        Ok(Self { current, decals, device, queue, samplers, white, no_streams })
    }

    /// The assets as they were last followed.
    pub fn current(&self) -> &GpuAssets {
        &self.current
    }

    /// Uploads what is new or edited, and frees what is gone. With no change it costs nothing.
    pub fn follow(&mut self, assets: &Assets, executor: &mut Executor) -> Result<(), Error> {
        let Self { device, queue, current, samplers, white, .. } = self;
        let images = &mut current.images;
        let mut uploader = MeshUploader::new(device, queue, &self.no_streams);
        let upload = |mesh: &Mesh, _: Option<&_>| uploader.upload(executor, mesh);
        let meshes = current.meshes.follow(assets.all(), |_| false, upload)?;
        let shaders = current.shaders.follow(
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
        let panoramas = current.panoramas.follow(assets.all(), |_| false, upload)?;
        if !fresh.is_empty() {
            let mut graph = Graph::new(device);
            for texture in &fresh {
                let mut image = graph.import_texture("image", texture);
                mipmaps::generate(&mut graph, &mut image);
            }
            executor.submit(graph, queue)?;
        }
        if uploads || shaders {
            current.materials.check_again();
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
        if current.materials.follow(assets.all(), stale, upload)? || meshes {
            let of_meshes =
                current.meshes.iter().flatten().map(|mesh| Attachments::of_topology(mesh.topology));
            let of_materials = current.materials.iter().map(|made| Attachments::of_material(&made.material));
            current.attachments = of_meshes.chain(of_materials).fold(Attachments::Plain, Attachments::max);
        }
        if meshes || uploads || panoramas {
            self.current.oversized = self.find_oversized(assets).collect();
        }
        Ok(())
    }

    /// Packs the images of the decals that these frames see, into atlases of at most `side` texels.
    pub fn follow_decals(&mut self, frames: &[Frame], assets: &Assets, side: u32) {
        self.current.decals = self.decals.follow(frames, assets, side);
    }

    /// Makes the next [`follow`](Self::follow) undo what a camera drew into an image.
    pub fn restore(&mut self, image: Handle<Image>) {
        self.current.images.discard(image.slot());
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
            let &TooLarge { bytes, most } = self.current.meshes.get(mesh.slot())?.as_ref().err()?;
            Some(Oversized::Mesh { mesh, bytes, most })
        });
        images.chain(panoramas).chain(meshes)
    }
}
