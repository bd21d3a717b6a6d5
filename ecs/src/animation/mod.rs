//! Keyframe animation of transforms, morph weights and values of your own.

mod channel;
mod clip;
mod playback;

pub use channel::{Channel, ChannelError, Interpolation, Property};
pub use clip::Clip;
pub use playback::{AnimatedValue, Animation, animate};
