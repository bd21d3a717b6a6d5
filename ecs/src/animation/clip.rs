//! Animation clips.

use super::channel::Channel;

/// An animation clip: channels that play together.
///
/// Channels name their entities by index, so one clip serves any number of instances.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    channels: Vec<Channel>,
    duration: f32,
}

impl Clip {
    /// The clip lasts from 0 to the last keyframe of any channel.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().map(Channel::end).fold(0.0, f32::max);
        Self { name: name.into(), channels, duration }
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
