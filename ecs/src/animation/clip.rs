//! Animation clips.

use super::channel::Channel;

/// An animation clip: channels that play together.
///
/// Channels name their entities by index, so one clip serves any number of instances.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    channels: Vec<Channel>,
    /// The time after which each channel repeats.
    periods: Vec<f32>,
    duration: f32,
}

impl Clip {
    /// The clip lasts from 0 to the last keyframe of any channel.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().map(Channel::end).fold(0.0, f32::max);
        Self { name: name.into(), periods: vec![duration; channels.len()], channels, duration }
    }

    /// Plays several clips at once. Each loops at its own length, and the duration is the longest.
    pub fn together<'c>(name: impl Into<String>, clips: impl IntoIterator<Item = &'c Self>) -> Self {
        let (channels, periods) = clips
            .into_iter()
            .flat_map(Self::timed_channels)
            .map(|(channel, period)| (channel.clone(), period))
            .unzip();
        Self { periods, ..Self::new(name, channels) }
    }

    /// Each channel, with the time after which it repeats.
    pub(super) fn timed_channels(&self) -> impl Iterator<Item = (&Channel, f32)> {
        self.channels.iter().zip(self.periods.iter().copied())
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
