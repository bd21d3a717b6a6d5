//! Keeps the GPU's copy of a world for ray tracing up to date.

use std::sync::Arc;

use specula_ecs::{Assets, Frame, Handle, Image, Material, Mesh, Settings, Sky, Sun, queries::RayWorld};
use specula_framegraph::{Error, Executor};

use super::{
    atlas::{self, RayAtlas},
    bvh_buffer::BvhBuffer,
    materials,
    rows::Tree,
    scene::{RayScene, RayStats},
};
use crate::assets::{snapshot::GpuAssets, upload_queue::UploadQueue};

#[derive(Default)]
pub(in crate::assets) struct RayCache {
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
