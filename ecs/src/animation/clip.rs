//! Animation clips.

use foldhash::HashMap;

use super::{channel::Channel, keyframes::Cursor};

/// An animation clip: channels that play together.
///
/// Channels name their entities by index, so one clip serves any number of instances.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    channels: Vec<Channel>,
    timelines: Vec<Timeline>,
    duration: f32,
}

/// Channels with equal key times, which share one search for their keyframes.
#[derive(Clone, Debug, PartialEq)]
struct Timeline {
    channels: Vec<Channel>,
    /// The time after which they repeat.
    period: f32,
}

impl Clip {
    /// The clip lasts from 0 to the last keyframe of any channel.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().map(Channel::end).fold(0.0, f32::max);
        let (mut timelines, mut numbers) = (Vec::new(), HashMap::<&[u32], usize>::default());
        for channel in &channels {
            let number = *numbers.entry(bytemuck::cast_slice(channel.times())).or_insert_with(|| {
                timelines.push(Timeline { channels: Vec::new(), period: duration });
                timelines.len() - 1
            });
            timelines[number].channels.push(channel.clone());
        }
        Self { name: name.into(), channels, timelines, duration }
    }

    /// Plays several clips at once. Each loops at its own length, and the duration is the longest.
    pub fn together<'c>(name: impl Into<String>, clips: impl IntoIterator<Item = &'c Self>) -> Self {
        clips.into_iter().fold(Self::new(name, Vec::new()), |mut all, clip| {
            all.channels.extend_from_slice(&clip.channels);
            all.timelines.extend_from_slice(&clip.timelines);
            Self { duration: all.duration.max(clip.duration), ..all }
        })
    }

    /// Groups of channels, each with its position among its keyframes, some seconds after the clip's start.
    pub(super) fn at(&self, elapsed: f32, looping: bool) -> impl Iterator<Item = (Cursor, &[Channel])> {
        self.timelines.iter().map(move |&Timeline { ref channels, period }| {
            let time =
                if looping && period > 0.0 { elapsed.rem_euclid(period) } else { elapsed.clamp(0.0, period) };
            (Cursor::new(channels[0].times(), time), &channels[..])
        })
    }

    /// The channels, in the order of [`at`](Self::at).
    pub(super) fn grouped_channels(&self) -> impl Iterator<Item = &Channel> {
        self.timelines.iter().flat_map(|timeline| &timeline.channels)
    }

    /// The clip's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The clip's channels.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The duration, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }
}
