//! GPU picking: the entity, the position and the normal at a pixel.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use glam::{UVec2, Vec3};
use hecs::{Entity, World};
use specula_ecs::{Assets, Camera, Frame};
use specula_framegraph::{Executor, Graph, Readback};
use specula_passes::{Picked, RenderContext};

use crate::{error::Error, gpu::Gpu};

/// The pixel to pick, and the camera that sees it.
#[doc(alias = "PickRequest")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    camera: Camera,
    size: UVec2,
    pixel: UVec2,
}

impl Aim {
    /// `pixel` is counted from the top left of a target, or a viewport, of `size`.
    pub fn new(camera: Camera, size: impl Into<UVec2>, pixel: impl Into<UVec2>) -> Self {
        Self { camera, size: size.into(), pixel: pixel.into() }
    }

    /// The pixel on the camera's axis, as under a crosshair.
    pub fn ahead(camera: Camera) -> Self {
        Self::new(camera, [1081; 2], [540; 2])
    }
}

/// The nearest mesh at a pixel's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The entity may have been despawned since the pick was made.
    pub entity: Entity,
    /// The position in world space.
    pub position: Vec3,
    /// The unit normal in world space, on the visible side. Normal maps do not affect it.
    pub normal: Vec3,
}

/// A pick on its way from the GPU. Await it, [`poll`](Self::poll) it once a frame, or on native targets `wait` for it.
///
/// Its result is `None` where the pixel shows the sky.
#[derive(Clone, Debug)]
pub struct Pick {
    device: wgpu::Device,
    origin: Vec3,
    /// Each pick pass's result, and the entities that the result indexes.
    passes: Vec<(Readback, Vec<Entity>)>,
}

/// Extracts and submits picks. It has its own executor, so that no number of picks makes the frames' memory seem idle.
pub(crate) struct Picker {
    frame: Frame,
    executor: Executor,
}

impl Picker {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { frame: Frame::default(), executor: Executor::new(device) }
    }

    pub fn pick(
        &mut self,
        gpu: &Gpu,
        context: RenderContext<'_>,
        world: &World,
        assets: &Assets,
        Aim { camera, size, pixel }: Aim,
        mut wanted: impl FnMut(Entity) -> bool,
    ) -> Result<Pick, Error> {
        if pixel.cmpge(size).any() {
            return Err(Error::Pixel { pixel, size });
        }
        gpu.kinds.add_to(&mut self.frame);
        let mut candidates =
            self.frame.extract_pixel(world, assets, &camera, size, pixel, context.settings)?;
        candidates.retain(|candidate| wanted(candidate.entity));

        let mut passes = Vec::new();
        for chunk in candidates.chunks(Picked::MOST_CANDIDATES) {
            let mut graph = Graph::new(&gpu.device);
            let readback = context.pick(&mut graph, &self.frame, chunk);
            self.executor.submit(graph, &gpu.queue)?;
            passes.push((readback, chunk.iter().map(|candidate| candidate.entity).collect()));
        }
        Ok(Pick { device: gpu.device.clone(), origin: self.frame.origin(), passes })
    }
}

impl Pick {
    /// The result if it has arrived, which in a loop of frames takes one or two.
    pub fn poll(&self) -> Poll<Result<Option<Hit>, Error>> {
        // A lost device shows in the readbacks.
        let _ = self.device.poll(wgpu::PollType::Poll);
        match self.passes.iter().all(|(readback, _)| readback.get().is_some()) {
            true => Poll::Ready(self.nearest_hit()),
            false => Poll::Pending,
        }
    }

    /// Blocks until the result has arrived, for which the GPU finishes all that was submitted.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn wait(&self) -> Result<Option<Hit>, Error> {
        for (readback, _) in &self.passes {
            readback.wait(&self.device)?;
        }
        self.nearest_hit()
    }

    fn nearest_hit(&self) -> Result<Option<Hit>, Error> {
        let (mut nearest, mut greatest_depth) = (None, 0.0);
        for (readback, entities) in &self.passes {
            let bytes = readback.get().expect("every readback has arrived")?;
            let Picked { position, candidate, normal, raw_depth } = bytemuck::pod_read_unaligned(bytes);
            let entity = (candidate as usize).checked_sub(1).and_then(|index| entities.get(index));
            if let Some(&entity) = entity.filter(|_| raw_depth > greatest_depth) {
                (nearest, greatest_depth) =
                    (Some(Hit { entity, position: self.origin + position, normal }), raw_depth);
            }
        }
        Ok(nearest)
    }
}

impl Future for Pick {
    type Output = Result<Option<Hit>, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        for (readback, _) in &mut self.passes {
            ready!(Pin::new(readback).poll(context))?;
        }
        Poll::Ready(self.nearest_hit())
    }
}
