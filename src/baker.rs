//! Keeps the sky's filtered light and the probes' bake up to date, in submissions of their own.

use hecs::World;
use specula_ecs::{
    Assets, Bake, BakeJob, BakeSchedule, Frame, Handle, Panorama, Prefilter, ProbeLayout, ProbeSettings,
    Problem, Settings, Site, Sky,
};
use specula_framegraph::Graph;
use specula_passes::{Atlas, Ibl, PROBE_TEXTURES, ProbeSource, RenderContext, pre_exposure};

use crate::{Error, Renderer, error::check_device};

/// How far the probes' bake has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BakeProgress {
    /// The faces that have been submitted.
    pub done: u64,
    /// Those of all sweeps. 0 with no probes, or with a loaded bake.
    pub faces: u64,
    /// Of each probe. It is below the setting where there are too many probes for that.
    pub resolution: u32,
}

pub(crate) struct Baker {
    pub ibl: Ibl,
    pub problems: Vec<Problem>,
    schedule: BakeSchedule,
    /// The revision of the sky's image and the settings that were filtered.
    sky: Option<(u64, Prefilter)>,
    /// What the bake was started with; `None` starts another.
    started: Option<Inputs>,
    frame: Frame,
}

/// All that restarts a bake when it changes, besides the layout.
#[derive(PartialEq)]
struct Inputs {
    settings: ProbeSettings,
    /// Of the saved bake and the imported images.
    revisions: Vec<Option<u64>>,
}

impl Default for Baker {
    fn default() -> Self {
        Self {
            ibl: Ibl::default(),
            problems: Vec::new(),
            schedule: BakeSchedule::new(0, 1),
            sky: None,
            started: None,
            frame: Frame::default(),
        }
    }
}

impl Baker {
    pub fn progress(&self) -> BakeProgress {
        let (done, faces) = self.schedule.progress();
        BakeProgress { done, faces, resolution: self.ibl.probes.resolution() }
    }
}

impl Renderer {
    /// Bakes up to this many more faces of the probes, whatever the pace in the settings.
    ///
    /// A frame bakes what it needs by itself. This is for showing progress ahead of the first.
    pub fn bake(&mut self, world: &World, assets: &Assets, faces: u32) -> Result<BakeProgress, Error> {
        self.bake_for_exposure(world, assets, faces, self.settings.post.exposure)
    }

    /// A bake iteration that starts now is pre-exposed for a camera of this exposure.
    pub(crate) fn bake_for_exposure(
        &mut self,
        world: &World,
        assets: &Assets,
        mut faces: u32,
        exposure: f32,
    ) -> Result<BakeProgress, Error> {
        self.follow_assets(assets)?;
        self.follow_probes(world, assets)?;
        let settings = self.settings.probes;
        if settings.repeats() && self.baker.schedule.is_finished() {
            self.baker.schedule.start(&settings);
        }
        while let Some(job) = self.baker.schedule.next(&mut faces) {
            if (job.site, job.faces.start) == (0, 0) {
                self.baker.ibl.layer_pre_exposures[job.layer as usize] = pre_exposure(exposure);
            }
            self.bake_job(world, assets, &job).inspect_err(|_| self.baker.started = None)?;
        }
        self.baker.ibl.shown = self.baker.schedule.shown(settings.crossfades());
        Ok(self.baker.progress())
    }

    /// Bakes the probes again, from the next frame on. A bake does not notice that the world has changed.
    pub fn rebake(&mut self) {
        self.baker.started = None;
    }

    /// Waits for the GPU, and returns the last whole sweep, if there is one.
    pub fn save_bake(&mut self) -> Result<Option<Bake>, Error> {
        let (atlas, newest) = (self.baker.ibl.probes, self.baker.schedule.shown(false));
        if newest.weights[0] == 0.0 {
            return Ok(None);
        }
        check_device(&self.device)?;
        let readback = self.run_apart(|graph, _| atlas.save(graph, newest.layers[0]))?;
        let (positions, texels) =
            (self.baker.ibl.layout.positions().collect(), readback.wait(&self.device)?.to_vec());
        let pre_exposure = self.baker.ibl.layer_pre_exposures[newest.layers[0] as usize];
        Ok(Some(Bake { resolution: atlas.resolution(), positions, texels, pre_exposure }))
    }

    /// Filters the sky's image, unless that has been done.
    pub(crate) fn follow_sky(&mut self, sky: Sky, assets: &Assets) -> Result<(), Error> {
        let wanted = sky.image.and_then(|image| Some((assets.revision(image)?, self.settings.sky)));
        if wanted != self.baker.sky {
            let device = self.device.clone();
            let filter = |image| self.run_apart(|graph, context| context.filter_sky(&device, graph, image));
            self.baker.ibl.sky = sky.image.map(filter).transpose()?;
            self.baker.sky = wanted;
        }
        Ok(())
    }

    /// Starts a bake, or loads one, if the probes or their settings have changed.
    fn follow_probes(&mut self, world: &World, assets: &Assets) -> Result<(), Error> {
        let (baker, settings) = (&mut self.baker, self.settings.probes);
        baker.problems.clear();
        let layout = ProbeLayout::of(world, assets, &mut baker.problems);
        let revisions = images(&layout)
            .map(|image| assets.revision(image))
            .chain(settings.bake.map(|bake| assets.revision(bake)));
        let inputs = Inputs { settings, revisions: revisions.collect() };
        // A bake that repeats follows moving probes by itself, and would never finish if they restarted it.
        let follows = settings.repeats() && layout.len() == baker.ibl.layout.len();
        let unchanged = baker.started.as_ref() == Some(&inputs) && (follows || layout == baker.ibl.layout);
        baker.ibl.layout = layout;
        if unchanged {
            return Ok(());
        }

        baker.started = None;
        let saved = settings.bake.map(|bake| assets.get(bake).ok_or(Error::NoSuchBake)).transpose()?;
        let (sites, layers) = (baker.ibl.layout.len(), 2 + u32::from(settings.crossfades()));
        let atlas =
            Atlas::new(saved.map_or(settings.filter.resolution, |bake| bake.resolution), sites, layers);
        if std::mem::replace(&mut baker.ibl.probes, atlas) != atlas {
            baker.schedule = BakeSchedule::new(sites, layers);
            PROBE_TEXTURES.into_iter().for_each(|name| self.executor.forget(name));
        }
        match saved {
            Some(bake) => self.load_bake(bake)?,
            None => baker.schedule.start(&settings),
        }
        self.baker.started = Some(inputs);
        Ok(())
    }

    fn load_bake(&mut self, bake: &Bake) -> Result<(), Error> {
        let Ibl { probes: atlas, layout, .. } = &self.baker.ibl;
        let in_place =
            layout.positions().zip(&bake.positions).all(|(probe, baked)| probe.abs_diff_eq(*baked, 1e-3));
        if !(in_place
            && bake.positions.len() == layout.len() as usize
            && bake.texels.len() == atlas.layer_bytes())
        {
            return Err(Error::OtherBake { baked: bake.positions.len(), probes: layout.len() });
        }
        let (atlas, layer) = (*atlas, self.baker.schedule.adopt());
        self.baker.ibl.layer_pre_exposures[layer as usize] = bake.pre_exposure;
        let mut graph = Graph::new(&self.device);
        atlas.load(&mut graph, bake, layer);
        Ok(self.executor.submit(graph, &self.queue).map(drop)?)
    }

    fn bake_job(&mut self, world: &World, assets: &Assets, job: &BakeJob) -> Result<(), Error> {
        let (Site { position, image }, side) =
            (self.baker.ibl.layout.site(job.site), self.baker.ibl.probes.resolution());
        let settings = for_faces(self.settings, side, job.sky_only);
        if image.is_none() {
            self.kinds.iter().for_each(|track| track(&mut self.baker.frame));
            self.baker.frame.extract_faces(world, assets, position, job.faces.clone(), side, &settings);
            self.assets.follow_decals(std::slice::from_ref(&self.baker.frame), assets, settings.decal_atlas);
            self.follow_sky(self.baker.frame.sky, assets)?;
        }
        let mut graph = Graph::new(&self.device);
        let context = RenderContext {
            recipe: &self.recipe,
            assets: self.assets.current(),
            settings: &settings,
            ibl: &self.baker.ibl,
        };
        context.bake_probe(
            &mut graph,
            job,
            image.map_or(ProbeSource::Faces(&self.baker.frame), ProbeSource::Image),
        );
        Ok(self.executor.submit(graph, &self.queue).map(drop)?)
    }

    fn run_apart<R>(
        &mut self,
        declare: impl for<'f> FnOnce(&mut Graph<'f>, RenderContext<'f>) -> R,
    ) -> Result<R, Error> {
        let mut graph = Graph::new(&self.device);
        let context = RenderContext {
            recipe: &self.recipe,
            assets: self.assets.current(),
            settings: &self.settings,
            ibl: &self.baker.ibl,
        };
        let result = declare(&mut graph, context);
        self.executor.submit(graph, &self.queue)?;
        Ok(result)
    }
}

fn images(layout: &ProbeLayout) -> impl Iterator<Item = Handle<Panorama>> {
    let cells = layout.grid.iter().flat_map(|grid| &grid.images).map(|&(_, image)| image);
    layout.probes.iter().filter_map(|probe| probe.site.image).chain(cells)
}

/// A face is small, and a trace would fade toward its edges and leave seams.
fn for_faces(mut settings: Settings, side: u32, sky_only: bool) -> Settings {
    settings.screen_space.max_roughness = 0.0;
    settings.shadow_texels = if sky_only { 1 } else { settings.shadow_texels.min(4 * side) };
    settings.mirrors.views *= u32::from(!sky_only);
    settings
}
