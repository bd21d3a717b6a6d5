//! The description of a blend: layers of weighted clips.

use std::sync::Arc;

use super::{
    clip::Clip,
    rig::{Mask, Rig},
};

/// Blends clips whenever [`animate`](super::animate) is called. It may be on any entity, such as a model's root.
///
/// It sets every one of its rig's targets: to the rest pose, with each layer applied in turn.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("animator", "blend tree", "animation blending"))]
pub struct Mixer {
    /// The entities to pose.
    pub rig: Arc<Rig>,
    /// The layers, from the lowest.
    pub layers: Vec<AnimationLayer>,
}

/// Weighted clips that change the pose of the layers below.
#[derive(Clone, Debug, PartialEq)]
pub struct AnimationLayer {
    /// The clips and their weights.
    pub tracks: Vec<Track>,
    /// Multiplies the tracks' weights. It is clamped to 0..1.
    pub weight: Fade,
    /// Multiplies the weight for each target.
    pub mask: Option<Mask>,
    /// The way that the tracks join the pose below.
    pub mode: LayerMode,
}

/// The way that an [`AnimationLayer`] joins the pose below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LayerMode {
    /// The weighted mean of the tracks. Weights that sum to more than 1 are scaled to 1. The pose below has the weight
    /// that is left, and that of a track for the properties which its clip does not key.
    #[default]
    Override,
    /// Adds each track's weighted difference from its clip's first keyframes, as for a recoil or a breath.
    Additive,
    /// Adds each track's weighted difference from the rest pose, as for a lean that is one pose.
    AdditiveFromRest,
}

/// One clip of an [`AnimationLayer`]. At `time` it shows the clip at `offset + (time - start) * speed`.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// The clip to play.
    pub clip: Arc<Clip>,
    /// The time at which the clip is at `offset`, in seconds.
    pub start: f32,
    /// The position in the clip at `start`, in seconds.
    pub offset: f32,
    /// The playback rate. 1 is the clip's own.
    pub speed: f32,
    /// Whether the clip repeats. Otherwise its first and last poses hold.
    pub looping: bool,
    /// The weight in the layer. A negative one counts as 0.
    pub weight: Fade,
}

/// A weight that goes linearly from one value to another, and holds them before and after. A float is a constant one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// The weight until `start`.
    pub from: f32,
    /// The weight from `start + duration` on.
    pub to: f32,
    /// In seconds.
    pub start: f32,
    /// In seconds.
    pub duration: f32,
}

impl Mixer {
    /// A mixer with no layers, which holds the rest pose.
    pub fn new(rig: impl Into<Arc<Rig>>) -> Self {
        Self { rig: rig.into(), layers: Vec::new() }
    }
}

impl AnimationLayer {
    /// A blend of tracks that overrides all targets.
    pub fn new(tracks: impl IntoIterator<Item = Track>) -> Self {
        Self {
            tracks: tracks.into_iter().collect(),
            weight: 1.0.into(),
            mask: None,
            mode: LayerMode::Override,
        }
    }

    /// Starts `track` at `time`, and over `duration` fades it in and the others out, from the weights that they have
    /// then. So a crossfade can interrupt another with no jump. Tracks that have faded out by `time` are removed.
    pub fn crossfade(&mut self, track: Track, time: f32, duration: f32) {
        self.tracks.retain(|track| track.weight.at(time) > 0.0);
        let total = self.total_weight(time);
        for Track { weight, .. } in &mut self.tracks {
            *weight = Fade { from: weight.at(time) / total, to: 0.0, start: time, duration };
        }
        let weight = Fade { from: 0.0, to: track.weight.to, start: time, duration };
        self.tracks.push(Track { start: time, weight, ..track });
    }

    /// The divisor of the tracks' weights.
    pub(super) fn total_weight(&self, time: f32) -> f32 {
        match self.mode {
            LayerMode::Override => {
                self.tracks.iter().map(|track| track.weight.at(time).max(0.0)).sum::<f32>().max(1.0)
            }
            LayerMode::Additive | LayerMode::AdditiveFromRest => 1.0,
        }
    }
}

impl Track {
    /// Loops the clip from time 0, at a speed and a weight of 1.
    pub fn new(clip: impl Into<Arc<Clip>>) -> Self {
        Self { clip: clip.into(), start: 0.0, offset: 0.0, speed: 1.0, looping: true, weight: 1.0.into() }
    }

    /// The same, with this weight.
    pub fn weighted(self, weight: impl Into<Fade>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The same, held at a fraction of its clip. One phase keeps clips of different lengths in step.
    pub fn at_phase(self, phase: f32) -> Self {
        Self { offset: phase * self.clip.duration(), speed: 0.0, ..self }
    }
}

impl Fade {
    /// The weight at a time.
    pub fn at(&self, time: f32) -> f32 {
        match time - self.start {
            elapsed if elapsed >= self.duration => self.to,
            elapsed if elapsed <= 0.0 => self.from,
            elapsed => self.from + (self.to - self.from) * (elapsed / self.duration),
        }
    }
}

impl From<f32> for Fade {
    fn from(weight: f32) -> Self {
        Self { from: weight, to: weight, start: 0.0, duration: 0.0 }
    }
}
