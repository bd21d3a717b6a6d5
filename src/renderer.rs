//! The frame from end to end: extract, declare, execute.

use glam::UVec2;
use hecs::World;
use specula_ecs::{Assets, Camera, Frame, Kind, Post, Settings};
use specula_framegraph::{Capture, Executor, Graph, Options, Pictures};
use specula_passes::{AssetCache, Destination, GpuAssets, Ibl, Recipe, RenderContext, Shot};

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
    pub(crate) assets: AssetCache,
    pub(crate) baker: Baker,
    /// Made by the first pick.
    pub(crate) picker: Option<Picker>,
    /// Each makes a frame track one of the user's kinds.
    pub(crate) kinds: Vec<fn(&mut Frame)>,
    /// One for each shot, and spare ones that keep their allocations.
    frames: Vec<Frame>,
    extracted: Option<Extracted>,
}

/// The state that the last frames were extracted with. Picks and bakes may move the caches on before they are recorded.
struct Extracted {
    shots: Vec<Shot>,
    settings: Settings,
    assets: GpuAssets,
    sky: Option<(specula_passes::Atlas, wgpu::Texture)>,
}

impl Renderer {
    /// It needs no more of the device than wgpu's default limits and features.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self, Error> {
        check_device(device)?;
        let mut executor = Executor::new(device);
        Ok(Self {
            assets: AssetCache::new(device, queue, &mut executor)?,
            recipe: Recipe::default(),
            device: device.clone(),
            queue: queue.clone(),
            baker: Baker::default(),
            picker: None,
            kinds: Vec::new(),
            frames: Vec::new(),
            extracted: None,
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
    /// assets and what is due of a bake. The frame holds its assets, so after it
    /// the world and the assets may change, and picks and bakes may run.
    pub fn extract(&mut self, world: &World, assets: &Assets, shots: &[Shot]) -> Result<(), Error> {
        for Shot { destination, .. } in self.extracted.take().into_iter().flat_map(|last| last.shots) {
            match destination {
                Destination::Image(image) if shots.iter().all(|shot| shot.destination != destination) => {
                    self.assets.restore(image)
                }
                _ => {}
            }
        }
        shots.iter().filter_map(|shot| shot.post.as_ref()).try_for_each(Post::validate)?;
        let main = shots.iter().find(|shot| matches!(shot.destination, Destination::Texture(_)));
        let exposure = main.and_then(|shot| shot.post).unwrap_or(self.settings.post).exposure;
        let faces = self.settings.probes.faces_per_frame.map_or(u32::MAX, u32::from);
        self.bake_for_exposure(world, assets, faces, exposure)?;
        self.frames.resize_with(self.frames.len().max(shots.len()), Frame::default);
        for (shot, frame) in shots.iter().zip(&mut self.frames) {
            self.kinds.iter().for_each(|track| track(frame));
            self.settings.cull_from.iter().try_for_each(Camera::validate)?;
            let size = picture_size(&self.device, shot, assets)?;
            frame.extract(world, assets, &shot.camera, size, &self.settings)?;
        }
        self.assets.follow_decals(&self.frames[..shots.len()], assets, self.settings.decal_atlas);
        if let Some(sky) = self.frames[..shots.len()].first().map(|frame| frame.sky) {
            self.follow_sky(sky, assets)?;
        }
        let (assets, sky) = (self.assets.current().clone(), self.baker.ibl.sky.clone());
        self.extracted = Some(Extracted { shots: shots.to_vec(), settings: self.settings, assets, sky });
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
        &self.frames[..self.extracted.as_ref().map_or(0, |extracted| extracted.shots.len())]
    }

    /// The assets that the last extracted frames are drawn with.
    pub(crate) fn extracted_assets(&self) -> &GpuAssets {
        self.extracted.as_ref().map_or(self.assets.current(), |extracted| &extracted.assets)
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
        let sky = self.extracted.as_ref().and_then(|extracted| extracted.sky.clone());
        let ibl = &Ibl { sky, ..self.baker.ibl.clone() };
        let mut graph = Graph::new(&self.device);
        if let Some(Extracted { shots, settings, assets, .. }) = &self.extracted {
            let cameras: Vec<_> = shots.iter().zip(&self.frames).collect();
            RenderContext { recipe: &self.recipe, assets, settings, ibl }.draw_cameras(&mut graph, &cameras);
        }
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
