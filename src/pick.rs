//! Which entity is at a pixel, and where.

use std::task::Poll;

use glam::{UVec2, Vec3};
use hecs::{Entity, World};
use specula_ecs::{Assets, Camera, Frame};
use specula_framegraph::{Executor, Graph, Readback};
use specula_passes::{Picked, RenderContext};

use crate::{Error, Renderer};

/// One pixel of a camera's picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    camera: Camera,
    size: UVec2,
    pixel: UVec2,
}

impl Aim {
    /// `pixel` is counted from the top left of a picture, or a viewport, of `size`.
    pub fn new(camera: Camera, size: impl Into<UVec2>, pixel: impl Into<UVec2>) -> Self {
        Self { camera, size: size.into(), pixel: pixel.into() }
    }

    /// Straight along the camera's axis, as through a crosshair.
    pub fn ahead(camera: Camera) -> Self {
        Self::new(camera, [1081; 2], [540; 2])
    }
}

/// The nearest mesh at a pixel's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// It may have been despawned since the pick was made.
    pub entity: Entity,
    /// In the world.
    pub position: Vec3,
    /// In the world, of unit length, and on the side that is seen. Normal maps do not turn it.
    pub normal: Vec3,
}

/// An answer on its way from the GPU.
#[derive(Clone, Debug)]
pub struct Pick {
    device: wgpu::Device,
    origin: Vec3,
    /// Each pass's answer, and the entities that it numbers.
    passes: Vec<(Readback, Vec<Entity>)>,
}

/// Apart from the frames', so that no number of picks makes their memory seem idle.
pub(crate) struct Picker {
    frame: Frame,
    executor: Executor,
}

impl Renderer {
    /// Asks what a frame of this world would show at a pixel. It submits one pixel's work, and does not wait.
    ///
    /// It costs a cull of the world's meshes for one view.
    ///
    /// ```
    /// # use specula::prelude::*;
    /// # let (device, queue) = specula::headless_device()?;
    /// # let mut renderer = Renderer::new(&device, &queue, Settings::default())?;
    /// let (mut world, mut assets) = (World::new(), Assets::default());
    /// let cube = world.spawn((Transform::IDENTITY, assets.add(Mesh::cube())));
    /// let camera = Camera::looking_at([0.0, 0.0, 3.0], [0.0; 3])?;
    /// let hit = renderer.pick(&world, &assets, Aim::new(camera, [1280, 720], [640, 360]))?.wait()?;
    /// assert_eq!(hit.map(|hit| hit.entity), Some(cube));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pick(&mut self, world: &World, assets: &Assets, aim: Aim) -> Result<Pick, Error> {
        self.pick_among(world, assets, aim, |_| true)
    }

    /// Like [`pick`](Self::pick), but it sees through the entities that are not `wanted`.
    pub fn pick_among(
        &mut self,
        world: &World,
        assets: &Assets,
        Aim { camera, size, pixel }: Aim,
        mut wanted: impl FnMut(Entity) -> bool,
    ) -> Result<Pick, Error> {
        if pixel.cmpge(size).any() {
            return Err(Error::Pixel { pixel, size });
        }
        self.follow_assets(assets)?;
        let Picker { frame, executor } = self
            .picker
            .get_or_insert_with(|| Picker { frame: Frame::default(), executor: Executor::new(&self.device) });
        let mut candidates = frame.extract_pixel(world, assets, &camera, size, pixel, self.settings.time)?;
        candidates.retain(|candidate| wanted(candidate.entity));

        let (settings, ibl) = (&self.settings, &self.baker.ibl);
        let context = RenderContext { recipe: &self.recipe, assets: self.assets.current(), settings, ibl };
        let mut passes = Vec::new();
        for some in candidates.chunks(Picked::MOST_CANDIDATES) {
            let mut graph = Graph::new(&self.device);
            let answer = context.pick(&mut graph, frame, some);
            executor.submit(graph, &self.queue)?;
            passes.push((answer, some.iter().map(|candidate| candidate.entity).collect()));
        }
        Ok(Pick { device: self.device.clone(), origin: frame.origin(), passes })
    }
}

impl Pick {
    /// The answer if it has arrived, which in a loop of frames takes one or two. `None` is the sky.
    pub fn poll(&self) -> Poll<Result<Option<Hit>, Error>> {
        // A lost device shows in the readbacks.
        let _ = self.device.poll(wgpu::PollType::Poll);
        match self.passes.iter().all(|(answer, _)| answer.get().is_some()) {
            true => Poll::Ready(self.wait()),
            false => Poll::Pending,
        }
    }

    /// Blocks until the GPU has done all that was submitted, unless the answer is here. `None` is the sky.
    pub fn wait(&self) -> Result<Option<Hit>, Error> {
        let (mut nearest, mut greatest_depth) = (None, 0.0);
        for (answer, entities) in &self.passes {
            let Picked { position, candidate, normal, raw_depth } =
                bytemuck::pod_read_unaligned(answer.wait(&self.device)?);
            let entity = (candidate as usize).checked_sub(1).and_then(|number| entities.get(number));
            if let Some(&entity) = entity.filter(|_| raw_depth > greatest_depth) {
                (nearest, greatest_depth) =
                    (Some(Hit { entity, position: self.origin + position, normal }), raw_depth);
            }
        }
        Ok(nearest)
    }
}
