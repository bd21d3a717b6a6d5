//! How a frame is drawn, apart from the contents of the world.
//!
//! Each effect has one file with its settings, defaults and validation, and a field in [`Settings`] or [`Post`].

mod ambient_occlusion;
mod auto_exposure;
mod bloom;
mod color_grading;
mod depth_of_field;
mod mirrors;
mod motion_blur;
mod post;
mod prefilter;
mod probes;
mod punctual_shadows;
mod quality;
mod ray_tracing;
mod render;
mod screen_space;
mod validation;

pub use ambient_occlusion::AmbientOcclusion;
pub use auto_exposure::AutoExposure;
pub use bloom::Bloom;
pub use color_grading::ColorGrading;
pub use depth_of_field::DepthOfField;
pub use mirrors::MirrorBudget;
pub use motion_blur::MotionBlur;
pub use post::{Post, Tonemap};
pub use prefilter::Prefilter;
pub use probes::ProbeSettings;
pub use punctual_shadows::ShadowBudget;
pub use quality::{Quality, UnknownQuality};
pub use ray_tracing::RayTracing;
pub use render::Settings;
pub use screen_space::ScreenSpace;
pub use validation::SettingError;
