//! Plays clips on a world.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::{Entity, ViewBorrow, World};
use rayon::prelude::*;

use super::{channel::Property, clip::Clip};
use crate::{
    components::{MorphWeights, Transform},
    error::{Fault, Problem},
};

/// Plays a clip whenever [`animate`] is called. It may be on any entity, such as a model's root.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// The clip to play.
    pub clip: Arc<Clip>,
    /// The entities that [`Channel::target`](crate::Channel::target) indexes.
    pub targets: Arc<[Entity]>,
    /// The time at which the clip starts, in seconds.
    pub start: f32,
    /// The playback rate. 1 is the clip's own.
    pub speed: f32,
    /// Whether the clip repeats, before `start` too. Otherwise its first and last poses hold.
    pub looping: bool,
}

/// The floats that a channel of [`Property::Value`] sets, for other code to apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnimatedValue(pub Vec<f32>);

impl Animation {
    /// Loops the clip from time 0, at a speed of 1.
    pub fn new(clip: impl Into<Arc<Clip>>, targets: impl Into<Arc<[Entity]>>) -> Self {
        Self { clip: clip.into(), targets: targets.into(), start: 0.0, speed: 1.0, looping: true }
    }

    /// The values of all channels, concatenated.
    fn sample(&self, time: f32) -> Result<Vec<f32>, Fault> {
        let elapsed =
            Some((time - self.start) * self.speed).filter(|time| time.is_finite()).ok_or(Fault::BadValue)?;
        let mut floats = Vec::with_capacity(4 * self.clip.channels().len());
        for (channel, period) in self.clip.timed_channels() {
            let time = if self.looping && period > 0.0 {
                elapsed.rem_euclid(period)
            } else {
                elapsed.clamp(0.0, period)
            };
            channel.sample(time, &mut floats);
        }
        Ok(floats)
    }

    /// Sets every target that exists, and returns the first error.
    fn apply(&self, mut floats: &[f32], properties: &mut Properties<'_>) -> Result<(), Fault> {
        let mut outcome = Ok(());
        for channel in self.clip.channels() {
            let value;
            (value, floats) = floats.split_at(channel.width());
            let target = self.targets.get(channel.target).ok_or(Fault::NoSuchTarget);
            outcome =
                outcome.and(target.and_then(|&target| properties.set(target, channel.property(), value)));
        }
        outcome
    }
}

/// Sets the [`Transform`]s, [`MorphWeights`] and [`AnimatedValue`]s that the world's [`Animation`]s name to their values at `time`.
///
/// The result does not depend on earlier calls, so any frame can be drawn alone. Clips are sampled on
/// the current rayon pool. It returns the animations that could not be played in full.
pub fn animate(world: &mut World, time: f32) -> Vec<Problem> {
    let mut query = world.query::<(Entity, &Animation)>();
    let playing: Vec<_> = query.iter().collect();
    let samples: Vec<_> = playing.par_iter().with_min_len(16).map(|(_, one)| one.sample(time)).collect();
    let mut properties = Properties { transforms: world.view(), weights: world.view(), values: world.view() };
    let problems = playing.into_iter().zip(samples).filter_map(|((entity, animation), floats)| {
        let fault = floats.and_then(|floats| animation.apply(&floats, &mut properties)).err()?;
        Some(Problem { entity, fault })
    });
    problems.collect()
}

/// The components that channels write.
struct Properties<'w> {
    transforms: ViewBorrow<'w, &'static mut Transform>,
    weights: ViewBorrow<'w, &'static mut MorphWeights>,
    values: ViewBorrow<'w, &'static mut AnimatedValue>,
}

impl Properties<'_> {
    fn set(&mut self, target: Entity, property: Property, value: &[f32]) -> Result<(), Fault> {
        let transform = self.transforms.get_mut(target).ok_or(Fault::NoSuchTarget);
        match property {
            Property::Translation => transform?.position = Vec3::from_slice(value),
            Property::Rotation => transform?.rotation = Quat::from_slice(value),
            Property::Scale => transform?.scale = Vec3::from_slice(value),
            Property::Value => {
                value.clone_into(&mut self.values.get_mut(target).ok_or(Fault::NoSuchTarget)?.0)
            }
            Property::Weights => {
                value.clone_into(&mut self.weights.get_mut(target).ok_or(Fault::NoSuchTarget)?.0)
            }
        }
        Ok(())
    }
}
