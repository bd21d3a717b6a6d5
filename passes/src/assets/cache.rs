//! Keeps the GPU's assets up to date with the asset store.

use std::sync::Arc;

use specula_ecs::{Assets, Frame, Handle, Image, Material, Mesh, Panorama};
use specula_framegraph::{Error, Executor, Graph};

use super::{
    attachments::Attachments,
    brdf_table,
    decals::{DecalCache, DecalImages},
    geometry::{GeometryPools, TooLarge},
    image,
    material::{GpuMaterial, MaterialFactory},
    material_table::MaterialTable,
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
    geometry: GeometryPools,
    materials: Slots<GpuMaterial>,
    material_factory: MaterialFactory,
    default_material: GpuMaterial,
}

impl AssetCache {
    /// Submits the little that every frame needs.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, executor: &mut Executor) -> Result<Self, Error> {
        let mut graph = Graph::new(device);
        let table = brdf_table::integrate(&mut graph);
        let table = graph.export(table);
        executor.submit(graph, queue)?;

        let white = image::white(device, queue).create_view(&Default::default());
        let mut material_factory = MaterialFactory::new(device, white);
        let default_material = material_factory.make(executor, &Material::default(), |_| None, |_| false)?;
        let geometry = GeometryPools::new(device, queue);
        let current = GpuAssets {
            decals: DecalImages::default(),
            meshes: Slots::default(),
            images: Slots::default(),
            panoramas: Slots::default(),
            shaders: Slots::default(),
            materials: MaterialTable::new(device, &default_material, std::iter::empty()).into(),
            geometry: Arc::default(),
            no_streams: geometry.no_streams(executor)?,
            multi_draw: device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE),
            most_binding_bytes: device.limits().max_storage_buffer_binding_size,
            oversized: Arc::default(),
            mesh_attachments: Attachments::Plain,
            brdf_table: table.texture().expect("the graph has run").clone(),
        };
        let (device, queue, decals) = (device.clone(), queue.clone(), DecalCache::new(device, queue));
        Ok(Self {
            current,
            decals,
            device,
            queue,
            geometry,
            materials: Slots::default(),
            material_factory,
            default_material,
        })
    }

    /// The assets as they were last followed.
    pub fn current(&self) -> &GpuAssets {
        &self.current
    }

    /// Uploads what is new or edited, and frees what is gone. With no change it costs nothing.
    pub fn follow(&mut self, assets: &Assets, executor: &mut Executor) -> Result<(), Error> {
        let meshes = self.follow_meshes(assets, executor)?;
        let Self { device, queue, current, .. } = self;
        let images = &mut current.images;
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
            self.materials.check_again();
        }
        self.follow_materials(assets, executor)?;
        if meshes || uploads || panoramas {
            self.current.oversized = self.find_oversized(assets).collect();
        }
        Ok(())
    }

    /// Uploads what only the extracted frames can tell: the images of visible decals, into atlases of at most
    /// `decal_atlas` texels a side, and the authored triangle order of visible transparent meshes.
    pub fn follow_frames(
        &mut self,
        frames: &[Frame],
        assets: &Assets,
        decal_atlas: u32,
        executor: &mut Executor,
    ) -> Result<(), Error> {
        self.current.decals = self.decals.follow(frames, assets, decal_atlas);
        let orders =
            frames.iter().flat_map(|frame| (0..frame.views.len()).map(|view| frame.translucents(view)));
        let mut uploaded = false;
        for batch in orders.flat_map(|order| &order.batches) {
            let on_gpu =
                self.current.mesh(batch.key).filter(|mesh| mesh.reordered && mesh.authored.get().is_none());
            if let Some((on_gpu, (_, mesh))) = on_gpu.zip(assets.all::<Mesh>().slot(batch.key.mesh())) {
                let authored = self.geometry.upload(executor, &[&mesh.submesh(mesh.indices())])?;
                authored.into_iter().flatten().for_each(|authored| _ = on_gpu.authored.set(authored.into()));
                uploaded = true;
            }
        }
        if uploaded {
            self.current.geometry = self.geometry.buffers().into();
        }
        Ok(())
    }

    /// Makes the next [`follow`](Self::follow) undo what a camera drew into an image.
    pub fn restore(&mut self, image: Handle<Image>) {
        self.current.images.discard(image.slot());
    }

    fn follow_meshes(&mut self, assets: &Assets, executor: &mut Executor) -> Result<bool, Error> {
        let Self { current, geometry, .. } = self;
        let changed = current.meshes.follow_together(
            assets.all(),
            |_| false,
            |due| geometry.upload(executor, &due.iter().map(|&(mesh, _)| mesh).collect::<Vec<_>>()),
        )?;
        if changed {
            let needs = current.meshes.iter().flatten().map(|mesh| Attachments::of_topology(mesh.topology));
            current.mesh_attachments = needs.fold(Attachments::Plain, Attachments::max);
            current.geometry = geometry.buffers().into();
        }
        Ok(changed)
    }

    fn follow_materials(&mut self, assets: &Assets, executor: &mut Executor) -> Result<(), Error> {
        let find = |image: Handle<Image>| assets.get(image).and(self.current.images.get(image.slot()));
        let has_shader = |shader| assets.get(shader).is_some();
        let stale = |made: &GpuMaterial| !made.shows(find) || !made.traits.shader.is_none_or(has_shader);
        let make = |material: &Material, _: Option<&_>| {
            self.material_factory.make(executor, material, find, has_shader)
        };
        if self.materials.follow(assets.all(), stale, make)? {
            self.current.materials =
                MaterialTable::new(&self.device, &self.default_material, self.materials.slots()).into();
            self.material_factory.prune();
        }
        Ok(())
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
