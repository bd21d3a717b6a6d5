//! What `render` and `graph` share: a loaded scene on a device.

use std::{path::Path, str::FromStr};

use anyhow::Result;
use specula::{FrameReport, import::Scene, prelude::*, wgpu};

use crate::{output, progress::Progress};

/// A picture's width and height.
#[derive(Clone, Copy)]
pub struct Size(pub u32, pub u32);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |side: &str| side.trim().parse().ok().filter(|&pixels| pixels > 0);
        let size =
            text.split_once(['x', 'X']).and_then(|(width, height)| Some(Self(side(width)?, side(height)?)));
        size.ok_or("expected a width and a height above 0, such as 1280x720")
    }
}

pub struct Stage {
    pub scene: Scene,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: Renderer,
}

/// Faults beyond these are counted.
const MOST_WARNINGS: usize = 20;

impl Stage {
    pub fn open(path: &Path, Size(width, height): Size) -> Result<Self> {
        Self::new(Scene::load(path, width as f32 / height as f32)?)
    }

    /// Finishes the probes' bake, since there is only one frame to show it in.
    pub fn new(mut scene: Scene) -> Result<Self> {
        scene.settings.probes.faces_per_frame = None;
        let (device, queue) = specula::headless_device()?;
        device.on_uncaptured_error(std::sync::Arc::new(|error| {
            output::say(format_args!("error: the graphics device failed: {error}"));
            std::process::exit(1);
        }));
        let renderer = Renderer::new(&device, &queue, scene.settings)?;
        let mut stage = Self { scene, device, queue, renderer };
        stage.bake()?;
        Ok(stage)
    }

    fn bake(&mut self) -> Result<()> {
        let mut bar = Progress::new("baking probes");
        loop {
            let progress = self.renderer.bake(&self.scene.world, &self.scene.assets, specula::ecs::FACES)?;
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
            bar.show(progress.done, progress.faces);
            if progress.done == progress.faces {
                return Ok(());
            }
        }
    }

    pub fn draw(&mut self, target: &wgpu::Texture) -> Result<FrameReport> {
        Ok(self.renderer.render(&self.scene.world, &self.scene.assets, &self.scene.camera, target)?)
    }

    /// Tells what is not drawn as the scene asks.
    pub fn warn(&self, report: &FrameReport) {
        let name = |entity| {
            self.scene
                .world
                .get::<&Name>(entity)
                .map_or_else(|_| format!("{entity:?}"), |name| name.0.clone())
        };
        let problems =
            report.problems.iter().map(|problem| format!("{}: {}", name(problem.entity), problem.fault));
        // Mirrors in mirrors always end somewhere.
        let denied = report.denied_mirrors.iter().filter(|denied| denied.why != specula::ecs::Denial::Depth);
        let denied = denied
            .map(|denied| format!("{}: the mirror has no view, since {}", name(denied.entity), denied.why));
        let unshadowed = report.denied_shadows.iter();
        let denied =
            denied.chain(unshadowed.map(|denied| {
                format!("{}: the lamp has no shadows, since {}", name(denied.entity), denied.why)
            }));
        let probes = self.scene.settings.probes;
        let coarse = (report.bake.faces > 0 && report.bake.resolution < probes.filter.resolution)
            .then(|| format!("so many probes have room for a resolution of only {}", report.bake.resolution));
        let mut warnings = self.scene.warnings.iter().cloned().chain(coarse).chain(problems).chain(denied);
        warnings
            .by_ref()
            .take(MOST_WARNINGS)
            .for_each(|warning| output::say(format_args!("warning: {warning}")));
        if let more @ 1.. = warnings.count() {
            output::say(format_args!("warning: and {more} more"));
        }
    }
}
