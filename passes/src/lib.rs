//! Specula's passes: an extracted [`Frame`](specula_ecs::Frame) in, a frame graph out.
//!
//! The whole frame is [`Step::built_in`]. Each of its steps is a function in `steps/`, written
//! against the same API as a user's own.

mod assets;
mod atlas;
mod bake;
mod camera;
mod deformations;
mod demand;
mod environment;
mod recipe;
mod shader;
mod shelves;
mod steps;
mod studio;
mod surfaces;
mod uniforms;
mod view;

pub use assets::{DecalImages, GpuAssets, Oversized};
pub use atlas::Atlas;
pub use bake::{PROBE_TEXTURES, SKY_TEXTURES, Source};
pub use camera::{Destination, Shot};
pub use environment::Lighting;
pub use recipe::{Recipe, Step, Views};
pub use shader::{ShaderError, shader};
pub use steps::pick::Picked;
pub use studio::Studio;
pub use surfaces::Surfaces;
pub use view::{Scene, ViewFrame, Visible};

#[cfg(test)]
mod layouts;
#[cfg(test)]
mod portability;
