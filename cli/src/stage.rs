//! What the commands with no window share: a loaded scene on a device.

use std::{fmt, str::FromStr};

use anyhow::{Result, bail};
use specula::{prelude::*, wgpu};

use crate::{output, progress::Progress, source::Show, warnings};

/// A picture's width and height.
#[derive(Clone, Copy)]
pub struct Size(pub u32, pub u32);

impl Size {
    pub fn aspect(self) -> f32 {
        self.0 as f32 / self.1 as f32
    }
}

impl Default for Size {
    fn default() -> Self {
        Self(1280, 720)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0, self.1)
    }
}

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
    pub show: Show,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: Renderer,
    /// In place of the scene's.
    pub post: Option<Post>,
    /// Those of the frames so far, each once.
    warnings: Vec<String>,
}

impl Stage {
    /// Finishes the probes' bake, of the scene as it stands, so that every frame shows the same one.
    pub fn new(mut show: Show) -> Result<Self> {
        show.scene.settings.probes.faces_per_frame = None;
        let (device, queue) = specula::headless_device()?;
        exit_on_failure(&device);
        let renderer = Renderer::new(&device, &queue, show.scene.settings)?;
        let mut stage = Self { show, device, queue, renderer, post: None, warnings: Vec::new() };
        stage.bake()?;
        Ok(stage)
    }

    fn bake(&mut self) -> Result<()> {
        let (scene, mut bar) = (&self.show.scene, Progress::new("baking probes"));
        loop {
            let progress = self.renderer.bake(&scene.world, &scene.assets, specula::ecs::probes::FACES)?;
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
            bar.show(progress.done, progress.faces);
            if progress.done == progress.faces {
                return Ok(());
            }
        }
    }

    pub fn draw(&mut self, target: &wgpu::Texture) -> Result<()> {
        let scene = &self.show.scene;
        self.renderer.settings =
            Settings { post: self.post.unwrap_or(scene.settings.post), ..scene.settings };
        let report = self.renderer.render(&scene.world, &scene.assets, &scene.camera, target)?;
        if let Some(error) = report.shader_errors.first() {
            bail!("{error}");
        }
        for warning in warnings::of(scene, &report) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(())
    }

    /// Tells what was not drawn as the scene asks.
    pub fn warn(&self) {
        self.warnings.iter().for_each(|warning| output::say(format_args!("warning: {warning}")));
    }
}

/// wgpu would panic.
pub fn exit_on_failure(device: &wgpu::Device) {
    device.on_uncaptured_error(std::sync::Arc::new(|error| {
        output::say(format_args!("error: the graphics device failed: {error}"));
        std::process::exit(1);
    }));
}
