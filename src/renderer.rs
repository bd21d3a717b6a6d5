//! The frame from end to end: extract, declare, execute.

use glam::UVec2;
use hecs::World;
use specula_ecs::{Assets, Camera, Frame, Kind, Post, Settings};
use specula_framegraph::{Capture, Executor, Graph, Options, Pictures};
use specula_passes::{Destination, GpuAssets, Recipe, Shot, Studio};

use crate::{
    Error, FrameReport,
    baker::Baker,
    error::{check_device, check_size},
    pick::Picker,
};

/// Draws worlds on one device. It is only a cache: a new one draws the same picture.
pub struct Renderer {
    /// For the next frame.
    pub settings: Settings,
    /// The frame's steps, to add to, replace or remove.
    pub recipe: Recipe,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) executor: Executor,
    pub(crate) assets: GpuAssets,
    pub(crate) baker: Baker,
    /// Made by the first pick.
    pub(crate) picker: Option<Picker>,
    /// Each makes a frame track one of the user's kinds.
    pub(crate) kinds: Vec<fn(&mut Frame)>,
    /// What was last extracted, with a frame for each shot.
    shots: Vec<Shot>,
    frames: Vec<Frame>,
    extracted_with: Settings,
}

impl Renderer {
    /// It needs no more of the device than wgpu's default limits and features.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self, Error> {
        check_device(device)?;
        let mut executor = Executor::new(device);
        Ok(Self {
            assets: GpuAssets::new(device, queue, &mut executor)?,
            recipe: Recipe::default(),
            device: device.clone(),
            queue: queue.clone(),
            baker: Baker::default(),
            picker: None,
            kinds: Vec::new(),
            shots: Vec::new(),
            frames: Vec::new(),
            extracted_with: settings,
            executor,
            settings,
        })
    }

    /// Culls and extracts a component of your own for every view, for a pass of your own to draw.
    pub fn track<K: Kind>(&mut self) {
        self.kinds.push(Frame::track::<K>);
    }

    /// Turns the frame graph's savings on and off.
    pub fn graph_options(&mut self) -> &mut Options {
        self.executor.options_mut()
    }

    /// Draws what a camera sees into a texture, and submits it. It never waits for the GPU.
    pub fn render(
        &mut self,
        world: &World,
        assets: &Assets,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<FrameReport, Error> {
        self.render_shots(world, assets, &[Shot::new(*camera, target)])
    }

    /// Like [`render`](Self::render), for several cameras.
    pub fn render_shots(
        &mut self,
        world: &World,
        assets: &Assets,
        shots: &[Shot],
    ) -> Result<FrameReport, Error> {
        self.extract(world, assets, shots)?;
        self.submit(Self::record)
    }

    /// The first half of a frame: culls and copies on the current rayon pool, and submits new
    /// assets and what is due of a bake. After it the world and the assets may change.
    pub fn extract(&mut self, world: &World, assets: &Assets, shots: &[Shot]) -> Result<(), Error> {
        for Shot { destination, .. } in self.shots.drain(..) {
            match destination {
                Destination::Image(image) if shots.iter().all(|shot| shot.destination != destination) => {
                    self.assets.restore(image)
                }
                _ => {}
            }
        }
        self.bake(world, assets, self.settings.probes.faces_per_frame.map_or(u32::MAX, u32::from))?;
        self.frames.resize_with(self.frames.len().max(shots.len()), Frame::default);
        for (shot, frame) in shots.iter().zip(&mut self.frames) {
            self.kinds.iter().for_each(|track| track(frame));
            shot.post.iter().try_for_each(Post::validate)?;
            self.settings.cull_from.iter().try_for_each(Camera::validate)?;
            let size = picture_size(&self.device, shot, assets)?;
            frame.extract(world, assets, &shot.camera, size, &self.settings)?;
        }
        self.assets.decals.follow(&self.frames[..shots.len()], assets, self.settings.decal_atlas);
        if let Some(sky) = self.frames[..shots.len()].first().map(|frame| frame.sky) {
            self.follow_sky(sky, assets)?;
        }
        self.shots.extend_from_slice(shots);
        self.extracted_with = self.settings;
        Ok(())
    }

    /// The second half: records what was extracted into the caller's encoder.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<FrameReport, Error> {
        let stats = self.with_graph(|executor, graph| executor.run(graph, encoder))?;
        Ok(FrameReport::new(self, stats))
    }

    /// Draws and submits what was extracted, timed and with a picture after each pass, for the inspector.
    pub fn capture(&mut self) -> Result<Capture, Error> {
        self.capture_with(Pictures::ALL).map(|(capture, _)| capture)
    }

    /// Like [`capture`](Self::capture), with only some of the pictures, and with the frame's report.
    pub fn capture_with(&mut self, pictures: Pictures<'_>) -> Result<(Capture, FrameReport), Error> {
        let queue = self.queue.clone();
        let mut capture = self.submit(|renderer, encoder| {
            renderer.with_graph(|executor, graph| executor.capture_with(pictures, graph, &queue, encoder))
        })?;
        capture.report_mut().tables.extend(self.view_tables());
        let report = FrameReport::new(self, capture.stats);
        Ok((capture, report))
    }

    /// What was last extracted for each shot.
    pub fn frames(&self) -> &[Frame] {
        &self.frames[..self.shots.len()]
    }

    /// All work on a world starts here.
    pub(crate) fn follow_assets(&mut self, assets: &Assets) -> Result<(), Error> {
        check_device(&self.device)?;
        self.settings.validate()?;
        Ok(self.assets.follow(assets, &mut self.executor)?)
    }

    fn with_graph<R>(
        &mut self,
        run: impl FnOnce(&mut Executor, Graph<'_>) -> Result<R, specula_framegraph::Error>,
    ) -> Result<R, Error> {
        check_device(&self.device)?;
        let mut graph = Graph::new(&self.device);
        let cameras: Vec<_> = self.shots.iter().zip(&self.frames).collect();
        let (settings, lighting) = (&self.extracted_with, &self.baker.lighting);
        Studio { recipe: &self.recipe, assets: &self.assets, settings, lighting }
            .draw_cameras(&mut graph, &cameras);
        Ok(run(&mut self.executor, graph)?)
    }

    fn submit<R>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("specula") });
        let result = record(self, &mut encoder)?;
        self.queue.submit([encoder.finish()]);
        Ok(result)
    }
}

fn picture_size(device: &wgpu::Device, shot: &Shot, assets: &Assets) -> Result<UVec2, Error> {
    let target = match &shot.destination {
        Destination::Texture(texture) => UVec2::new(texture.width(), texture.height()),
        Destination::Image(image) => assets.get(*image).ok_or(Error::NoSuchImage)?.size(),
    };
    check_size(device, target)?;
    let Some(viewport) = shot.viewport else { return Ok(target) };
    let fits = viewport.area() > 0 && viewport.min.saturating_add(viewport.size).cmple(target).all();
    if fits { Ok(viewport.size) } else { Err(Error::Viewport { viewport, target }) }
}
