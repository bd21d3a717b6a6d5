//! Keyframe animation of transforms, morph weights and values of your own: one clip, or layers of blended ones.

mod blend;
mod channel;
mod clip;
mod keyframes;
mod mixer;
mod playback;
mod properties;
mod rig;

pub use channel::{Channel, ChannelError, Interpolation, Property};
pub use clip::Clip;
pub use mixer::{AnimationLayer, Fade, LayerMode, Mixer, Track};
pub use playback::{Animation, animate};
pub use properties::AnimatedValue;
pub use rig::{Mask, Rig};
