//! Specula's passes: an extracted [`Frame`](specula_ecs::Frame) in, a frame graph out.
//!
//! The whole frame is [`Recipe::default`]. Each of its steps is a function in `steps/`, written
//! against the same API as a user's own.

mod assets;
mod camera;
mod recipe;
mod shader;
mod steps;
mod uniforms;
mod view;

pub use assets::{AssetError, GpuAssets};
pub use camera::{Destination, Shot, draw_cameras};
pub use recipe::{Recipe, Step, Views};
pub use shader::{ShaderError, shader};
pub use view::{Scene, Surfaces, ViewFrame, Visible};

#[cfg(test)]
mod layouts;
