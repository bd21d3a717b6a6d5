//! Clips of keyed poses and weights, and the one call that plays them.

mod channel;

use std::sync::Arc;

pub use channel::{Channel, ChannelError, Interpolation, Property};
use glam::{Quat, Vec3};
use hecs::{Entity, ViewBorrow, World};
use rayon::prelude::*;

use crate::{Fault, MorphWeights, Problem, Transform};

/// Channels that play together. They name entities by number, so one clip serves any number of instances.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    channels: Vec<Channel>,
    duration: f32,
}

impl Clip {
    /// It lasts from 0 to the last key of any channel.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().map(Channel::end).fold(0.0, f32::max);
        Self { name: name.into(), channels, duration }
    }

    /// As given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As given.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }
}

/// Plays a clip whenever [`animate`] is called. It may be on any entity, such as a model's root.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// What it plays.
    pub clip: Arc<Clip>,
    /// The entities that the clip's channels number.
    pub targets: Arc<[Entity]>,
    /// The time at which the clip is at its beginning, in seconds.
    pub start: f32,
    /// The clip's seconds in one second.
    pub speed: f32,
    /// Whether it repeats, before `start` too. Otherwise the first and the last pose hold.
    pub looping: bool,
}

impl Animation {
    /// Loops from time 0, at the clip's own pace.
    pub fn new(clip: impl Into<Arc<Clip>>, targets: impl Into<Arc<[Entity]>>) -> Self {
        Self { clip: clip.into(), targets: targets.into(), start: 0.0, speed: 1.0, looping: true }
    }

    /// Where in its clip it is at a time.
    fn clip_time(&self, time: f32) -> f32 {
        let (elapsed, duration) = ((time - self.start) * self.speed, self.clip.duration);
        if self.looping && duration > 0.0 {
            elapsed.rem_euclid(duration)
        } else {
            elapsed.clamp(0.0, duration)
        }
    }

    /// The values of all channels, end to end.
    fn sample(&self, time: f32) -> Result<Vec<f32>, Fault> {
        let time = Some(self.clip_time(time)).filter(|time| time.is_finite()).ok_or(Fault::BadValue)?;
        let mut floats = Vec::with_capacity(4 * self.clip.channels.len());
        self.clip.channels.iter().for_each(|channel| channel.sample(time, &mut floats));
        Ok(floats)
    }

    /// Sets every target that it can.
    fn apply(&self, mut floats: &[f32], properties: &mut Properties<'_>) -> Result<(), Fault> {
        let mut outcome = Ok(());
        for channel in &self.clip.channels {
            let value;
            (value, floats) = floats.split_at(channel.width());
            let target = self.targets.get(channel.target).ok_or(Fault::NoSuchTarget);
            outcome =
                outcome.and(target.and_then(|&target| properties.set(target, channel.property(), value)));
        }
        outcome
    }
}

/// Sets the [`Transform`]s and [`MorphWeights`] that the world's [`Animation`]s name to their values at `time`.
///
/// The result does not depend on earlier calls, so any frame can be drawn alone. Clips are sampled on
/// the current rayon pool. It returns the animations that could not be played in full.
pub fn animate(world: &mut World, time: f32) -> Vec<Problem> {
    let mut query = world.query::<(Entity, &Animation)>();
    let playing: Vec<_> = query.iter().collect();
    let samples: Vec<_> = playing.par_iter().with_min_len(16).map(|(_, one)| one.sample(time)).collect();
    let mut properties = Properties { transforms: world.view(), weights: world.view() };
    let problems = playing.into_iter().zip(samples).filter_map(|((entity, animation), floats)| {
        let fault = floats.and_then(|floats| animation.apply(&floats, &mut properties)).err()?;
        Some(Problem { entity, fault })
    });
    problems.collect()
}

/// All that channels can set.
struct Properties<'w> {
    transforms: ViewBorrow<'w, &'static mut Transform>,
    weights: ViewBorrow<'w, &'static mut MorphWeights>,
}

impl Properties<'_> {
    fn set(&mut self, target: Entity, property: Property, value: &[f32]) -> Result<(), Fault> {
        let transform = self.transforms.get_mut(target).ok_or(Fault::NoSuchTarget);
        match property {
            Property::Translation => transform?.position = Vec3::from_slice(value),
            Property::Rotation => transform?.rotation = Quat::from_slice(value),
            Property::Scale => transform?.scale = Vec3::from_slice(value),
            Property::Weights => {
                value.clone_into(&mut self.weights.get_mut(target).ok_or(Fault::NoSuchTarget)?.0)
            }
        }
        Ok(())
    }
}
