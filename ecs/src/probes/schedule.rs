//! The order of a bake. A sweep captures every face of every site, and only a whole one is shown.

use std::ops::Range;

use crate::ProbeSettings;

/// The faces of a probe's cube.
pub const FACES: u32 = 6;

/// How far a bake has come. Sweeps take turns in the layers of an atlas.
#[derive(Clone, Copy, Debug)]
pub struct BakeSchedule {
    faces_a_sweep: u32,
    layers: u32,
    /// The sweeps that are whole, over all bakes. The newest is in layer `whole - 1`, modulo `layers`.
    whole: u64,
    /// The sweeps of this bake, and the faces of it that are done.
    sweeps: u32,
    done: u64,
    /// Whether the first sweep sees the sky alone.
    sky_first: bool,
    /// The faces' worth of time since the newest sweep was whole.
    age: u32,
}

/// Some faces of one site.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeJob {
    /// Its number in the layout.
    pub site: u32,
    /// With the last, the site is filtered into the atlas.
    pub faces: Range<u32>,
    /// The layer that it goes to.
    pub layer: u32,
    /// The light that the faces are drawn in.
    pub lit_by: SweepBlend,
    /// All that is not sky counts as black.
    pub sky_only: bool,
}

/// Two layers of the atlas and their weights. The sky has what they leave of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SweepBlend {
    /// The newest, and the one before.
    pub layers: [u32; 2],
    /// Of each.
    pub weights: [f32; 2],
}

impl BakeSchedule {
    /// For an empty atlas, and with nothing to do yet.
    pub fn new(sites: u32, layers: u32) -> Self {
        Self { faces_a_sweep: FACES * sites, layers, whole: 0, sweeps: 0, done: 0, sky_first: false, age: 0 }
    }

    /// Begins a bake. What is shown stays until its first sweep is whole.
    ///
    /// A paced bake is lit by what is shown. One at once starts afresh, with a sweep that finds how
    /// much sky each probe sees; so a closed room stays dark, and an open one is lit from its first bounce.
    pub fn start(&mut self, settings: &ProbeSettings) {
        self.sky_first = settings.faces_per_frame.is_none();
        self.sweeps = settings.bounces.max(1).saturating_add(self.sky_first.into());
        self.done = 0;
    }

    /// Ends the bake, and returns the layer into which the caller puts a whole sweep from elsewhere.
    pub fn adopt(&mut self) -> u32 {
        (self.sweeps, self.done, self.age) = (0, 0, u32::MAX);
        self.whole += 1;
        self.layer(self.whole - 1)
    }

    /// The faces that are done, and those of the whole bake.
    pub fn progress(&self) -> (u64, u64) {
        (self.done, u64::from(self.sweeps) * u64::from(self.faces_a_sweep))
    }

    /// Whether the bake has no face left.
    pub fn is_finished(&self) -> bool {
        self.done == self.progress().1
    }

    /// Takes the next faces out of a budget. With none left to take, the budget passes as time.
    pub fn next(&mut self, budget: &mut u32) -> Option<BakeJob> {
        if self.is_finished() || *budget == 0 {
            self.age = self.age.saturating_add(std::mem::take(budget));
            return None;
        }
        let (sweep, face) =
            (self.done / u64::from(self.faces_a_sweep), (self.done % u64::from(self.faces_a_sweep)) as u32);
        let count = (FACES - face % FACES).min(*budget);
        let sky_only = self.sky_first && sweep == 0;
        let job = BakeJob {
            site: face / FACES,
            faces: face % FACES..face % FACES + count,
            layer: self.layer(self.whole),
            // Glass against the sky counts as sky, and must not bring an older bake's light along.
            lit_by: if sky_only { SweepBlend::default() } else { self.blend(1.0) },
            sky_only,
        };
        *budget -= count;
        self.done += u64::from(count);
        self.age = self.age.saturating_add(count);
        if face + count == self.faces_a_sweep {
            (self.whole, self.age) = (self.whole + 1, 0);
        }
        Some(job)
    }

    /// What a camera is lit by. A crossfade takes as long as a sweep.
    pub fn shown(&self, crossfade: bool) -> SweepBlend {
        self.blend(if crossfade { (self.age as f32 / self.faces_a_sweep as f32).min(1.0) } else { 1.0 })
    }

    fn blend(&self, newest: f32) -> SweepBlend {
        let sweeps = [1, 2].map(|back| self.whole.checked_sub(back));
        SweepBlend {
            layers: sweeps.map(|sweep| self.layer(sweep.unwrap_or(0))),
            weights: [sweeps[0].map_or(0.0, |_| newest), sweeps[1].map_or(0.0, |_| 1.0 - newest)],
        }
    }

    fn layer(&self, sweep: u64) -> u32 {
        (sweep % u64::from(self.layers)) as u32
    }
}
