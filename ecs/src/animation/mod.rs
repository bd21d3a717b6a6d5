//! Keyframe animation of transforms and morph weights.

mod channel;
mod clip;
mod playback;

pub use channel::{Channel, ChannelError, Interpolation, Property};
pub use clip::Clip;
pub use playback::{Animation, animate};
