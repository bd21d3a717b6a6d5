//! The schedule of a probe bake.
//!
//! One iteration captures every face of every probe, lit by the iteration before. Only complete iterations
//! are displayed.

use std::ops::Range;

use crate::settings::ProbeSettings;

/// The number of faces of a probe's cube map.
pub const FACES: u32 = 6;

/// The progress of a bake. Successive iterations rotate through the layers of the probe atlas.
#[derive(Clone, Copy, Debug)]
pub struct BakeSchedule {
    faces_per_iteration: u32,
    layers: u32,
    /// The number of completed iterations, over all bakes. The newest is in layer `completed - 1`, modulo
    /// `layers`.
    completed: u64,
    /// The number of iterations in the current bake.
    iterations: u32,
    faces_done: u64,
    /// Whether the first iteration captures only sky visibility.
    sky_first: bool,
    /// The time since the newest iteration was completed, measured in faces.
    age: u32,
}

/// A unit of baking: some faces of one probe, or all faces of several. They share one cull pass and the shadow maps.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeJob {
    /// The probes' indices in the layout.
    pub sites: Range<u32>,
    /// The faces to capture of each. After the sixth, a probe is prefiltered into the atlas.
    pub faces: Range<u32>,
    /// The atlas layer to write.
    pub layer: u32,
    /// The earlier iterations that light the capture.
    pub lit_by: IterationBlend,
    /// Whether everything but the sky is captured as black.
    pub sky_only: bool,
    /// Whether the newest iteration of `lit_by` has this bake's distances to the probes' occluders already.
    pub keeps_visibility: bool,
    /// Whether the iteration serves only to light the next one.
    pub is_draft: bool,
}

/// A blend of two bake iterations in the atlas. The sky has the weight that they leave of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IterationBlend {
    /// The layers of the newest iteration and of the one before.
    pub layers: [u32; 2],
    /// The weight of each layer.
    pub weights: [f32; 2],
}

impl BakeSchedule {
    /// An idle schedule for an empty atlas.
    pub fn new(sites: u32, layers: u32) -> Self {
        Self {
            faces_per_iteration: FACES * sites,
            layers,
            completed: 0,
            iterations: 0,
            faces_done: 0,
            sky_first: false,
            age: 0,
        }
    }

    /// Starts a bake. The displayed iteration stays until the first new one is complete.
    ///
    /// A time-sliced bake is lit by the displayed iteration. An immediate bake starts afresh, with an
    /// iteration that captures sky visibility, so that a closed room stays dark and an open one is lit from
    /// its first bounce.
    pub fn start(&mut self, settings: &ProbeSettings) {
        self.sky_first = settings.faces_per_frame.is_none();
        self.iterations = settings.bounces.max(1).saturating_add(self.sky_first.into());
        self.faces_done = 0;
    }

    /// Ends the bake, and returns the layer into which the caller loads a saved iteration.
    pub fn adopt(&mut self) -> u32 {
        (self.iterations, self.faces_done, self.age) = (0, 0, u32::MAX);
        self.completed += 1;
        self.layer(self.completed - 1)
    }

    /// The number of faces done, and the number in the whole bake.
    pub fn progress(&self) -> (u64, u64) {
        (self.faces_done, u64::from(self.iterations) * u64::from(self.faces_per_iteration))
    }

    /// Whether the bake has no face left.
    pub fn is_finished(&self) -> bool {
        self.faces_done == self.progress().1
    }

    /// Takes the next job out of a budget of faces. If the bake is finished, the budget advances the
    /// crossfade. `batch_len` gives the number of probes that may share a job, from the index of the first.
    pub fn next(&mut self, budget: &mut u32, batch_len: impl FnOnce(u32) -> u32) -> Option<BakeJob> {
        if self.is_finished() || *budget == 0 {
            self.age = self.age.saturating_add(std::mem::take(budget));
            return None;
        }
        let (iteration, face) = (
            self.faces_done / u64::from(self.faces_per_iteration),
            (self.faces_done % u64::from(self.faces_per_iteration)) as u32,
        );
        let (site, faces) = (face / FACES, face % FACES..FACES.min((face % FACES).saturating_add(*budget)));
        let probes = if faces == (0..FACES) { batch_len(site).clamp(1, *budget / FACES) } else { 1 };
        let count = probes * faces.len() as u32;
        let sky_only = self.sky_first && iteration == 0;
        let job = BakeJob {
            sites: site..site + probes,
            faces,
            layer: self.layer(self.completed),
            // Glass in front of the sky counts as sky, and must not carry over an older bake's light.
            lit_by: if sky_only { IterationBlend::default() } else { self.blend(1.0) },
            sky_only,
            keeps_visibility: self.sky_first && !sky_only,
            is_draft: self.sky_first && iteration + 1 < u64::from(self.iterations),
        };
        *budget -= count;
        self.faces_done += u64::from(count);
        self.age = self.age.saturating_add(count);
        if face + count == self.faces_per_iteration {
            (self.completed, self.age) = (self.completed + 1, 0);
        }
        Some(job)
    }

    /// The blend that lights cameras. A crossfade lasts as long as one iteration.
    pub fn displayed(&self, crossfade: bool) -> IterationBlend {
        self.blend(if crossfade { (self.age as f32 / self.faces_per_iteration as f32).min(1.0) } else { 1.0 })
    }

    fn blend(&self, newest: f32) -> IterationBlend {
        let iterations = [1, 2].map(|back| self.completed.checked_sub(back));
        IterationBlend {
            layers: iterations.map(|iteration| self.layer(iteration.unwrap_or(0))),
            weights: [iterations[0].map_or(0.0, |_| newest), iterations[1].map_or(0.0, |_| 1.0 - newest)],
        }
    }

    fn layer(&self, iteration: u64) -> u32 {
        (iteration % u64::from(self.layers)) as u32
    }
}
