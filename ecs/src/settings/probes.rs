//! The settings of probe baking.

use std::num::NonZeroU32;

use super::prefilter::Prefilter;
use crate::assets::{Bake, Handle};

/// The baking of a world's probes. A change starts a new bake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeSettings {
    /// The prefiltering of each probe.
    pub filter: Prefilter,
    /// The number of bake iterations. Each is lit by the one before.
    pub bounces: u32,
    /// Time-slices the bake. With `None` it completes in the first frame.
    pub faces_per_frame: Option<NonZeroU32>,
    /// In a time-sliced bake, blends each iteration into the next.
    pub crossfade: bool,
    /// Repeats a time-sliced bake for ever, so that it follows the world.
    pub repeat: bool,
    /// A saved bake, to load in place of baking.
    pub bake: Option<Handle<Bake>>,
}

impl ProbeSettings {
    /// Whether `crossfade` applies.
    pub fn crossfades(&self) -> bool {
        self.crossfade && self.is_time_sliced()
    }

    /// Whether `repeat` applies.
    pub fn repeats(&self) -> bool {
        self.repeat && self.is_time_sliced()
    }

    fn is_time_sliced(&self) -> bool {
        self.faces_per_frame.is_some() && self.bake.is_none()
    }
}

impl Default for ProbeSettings {
    fn default() -> Self {
        let filter = Prefilter { resolution: 128, samples: 8 };
        Self { filter, bounces: 2, faces_per_frame: None, crossfade: false, repeat: false, bake: None }
    }
}
