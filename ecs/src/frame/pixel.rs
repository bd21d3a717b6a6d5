//! A frame of one pixel, for picking.

use glam::UVec2;
use hecs::{Entity, World};

use super::Frame;
use crate::{Assets, Camera, CameraError, Frustum, MeshBatch, MeshRecord, Rect, Stage, View, optics};

/// A mesh whose bounds reach into a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Whose it is.
    pub entity: Entity,
    /// How it is drawn.
    pub batch: MeshBatch,
    /// And where.
    pub record: MeshRecord,
}

impl Frame {
    /// Culls only the meshes, for one pixel of a picture of `size`, and lists them in the order of drawing.
    pub fn extract_pixel(
        &mut self,
        world: &World,
        assets: &Assets,
        camera: &Camera,
        size: UVec2,
        pixel: UVec2,
        time: f32,
    ) -> Result<Vec<Candidate>, CameraError> {
        camera.validate()?;
        let origin = camera.transform.position;
        let whole = View::of_camera(camera, size, origin);
        let lens = optics::crop(whole.lens, size, Rect { min: pixel, size: UVec2::ONE });
        let frustum = Frustum::new(lens * whole.view_from_world);
        self.views = vec![View { lens, frustum, size: UVec2::ONE, ..whole }];
        self.place_entities(world, assets, origin, time);

        let meshes = &mut self.sweeps.meshes;
        let entities =
            meshes.run_for_entities(&Stage { world, assets, poses: &self.poses, views: &self.views });
        self.deformations.extract(world, &self.poses, time, meshes);
        let meshes = &self.sweeps.meshes;
        let candidates = meshes.batches(0).iter().flat_map(|batch| {
            let numbers = &meshes.instances(0)[batch.instances.start as usize..batch.instances.end as usize];
            numbers.iter().map(|&number| Candidate {
                entity: entities[number as usize],
                batch: batch.key,
                record: *meshes.record(number),
            })
        });
        Ok(candidates.collect())
    }
}
