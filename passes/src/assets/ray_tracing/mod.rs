//! The world on the GPU for ray tracing: a two-level BVH, a table of materials, and an atlas of their images.

mod atlas;
mod bvh_buffer;
mod materials;
mod rows;

use std::sync::Arc;

use glam::UVec4;
use specula_ecs::{
    Assets, Frame, Handle, Image, Material, Mesh, Settings, Sky, Sun, queries::RayWorld, records::LightRecord,
};
use specula_framegraph::{Error, Executor};

use self::{atlas::RayAtlas, bvh_buffer::BvhBuffer, rows::Tree};
use super::{snapshot::GpuAssets, upload_queue::UploadQueue};

/// The size of the BVH that a frame's rays are traced through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayStats {
    /// The instances of meshes in it.
    pub instances: usize,
    /// The instances that did not fit the device's limit for a storage buffer, even at their coarsest. Rays miss them.
    pub left_out: usize,
    /// The bytes of its buffer, and of the atlas of images.
    pub bytes: u64,
}

/// One frame's part of [`GpuAssets`]. Later frames only append to its buffer.
pub(crate) struct RayScene {
    pub bvh: wgpu::Buffer,
    /// The buffer's first rows, which the frame must copy there.
    pub first_rows: Vec<UVec4>,
    pub materials: wgpu::Buffer,
    pub atlas: Option<wgpu::Texture>,
    pub lights: Vec<LightRecord>,
    pub has_decals: bool,
    /// The frames since anything that light depends on has changed.
    pub frames_at_rest: u32,
    pub stats: RayStats,
}

#[derive(Default)]
pub(super) struct RayCache {
    bvh: BvhBuffer,
    atlas: RayAtlas,
    materials: Option<wgpu::Buffer>,
    last: Option<Inputs>,
    frames_at_rest: u32,
}

/// All but the [`RayWorld`] that the light depends on.
#[derive(PartialEq)]
struct Inputs {
    /// Of the meshes, the materials and the images.
    revisions: [u64; 3],
    pending_uploads: usize,
    decal_images: Vec<Handle<Image>>,
    environment: Option<(Vec<Sun>, Sky)>,
}

impl RayCache {
    pub fn sync(
        &mut self,
        (world, frames): (&RayWorld, &[Frame]),
        (assets, gpu): (&Assets, &GpuAssets),
        settings: &Settings,
        queue: &UploadQueue,
        executor: &mut Executor,
    ) -> Result<Arc<RayScene>, Error> {
        let inputs = Inputs {
            revisions: [
                assets.all::<Mesh>().revision(),
                assets.all::<Material>().revision(),
                assets.all::<Image>().revision(),
            ],
            pending_uploads: gpu.uploads.pending_spawned + gpu.uploads.pending_unspawned,
            decal_images: atlas::distinct(world.decals.images()),
            environment: frames.first().map(|frame| (frame.suns().copied().collect(), frame.sky)),
        };
        let same_materials = |last: &Inputs| {
            last.revisions[1..] == inputs.revisions[1..]
                && last.pending_uploads == inputs.pending_uploads
                && last.decal_images == inputs.decal_images
        };
        let materials = match self.materials.take().filter(|_| self.last.as_ref().is_some_and(same_materials))
        {
            Some(materials) => materials,
            None => {
                let images =
                    atlas::distinct(materials::images(assets).chain(inputs.decal_images.iter().copied()));
                self.atlas.sync(images, (assets, gpu), queue, executor)?;
                materials::table(&queue.device, assets, &self.atlas)
            }
        };
        let at_rest = !world.changed && self.last.as_ref() == Some(&inputs);
        self.frames_at_rest = if at_rest { self.frames_at_rest.saturating_add(1) } else { 0 };
        (self.materials, self.last) = (Some(materials.clone()), Some(inputs));

        let decals = Tree::of_decals(&world.decals, |image| self.atlas.cell_of(image));
        let (bvh, first_rows, stats) =
            self.bvh.sync(world, frames, (assets, gpu), (decals, settings.allowed_lod_error()), queue);
        Ok(Arc::new(RayScene {
            stats: RayStats { bytes: bvh.size() + self.atlas.bytes(), ..stats },
            bvh,
            first_rows,
            materials,
            atlas: self.atlas.texture.clone(),
            lights: world.lights.clone(),
            has_decals: !world.decals.bvh.nodes().is_empty(),
            frames_at_rest: self.frames_at_rest,
        }))
    }
}
