//! Copies all that one camera draws out of the world, into a [`Frame`].

mod ambients;
pub(crate) mod deformations;
pub(crate) mod drawables;
mod environment;
mod frame;
mod light_meter;
mod picking;
mod punctual_lights;
mod spawned_assets;
mod tracked_kinds;
mod translucents;

pub use deformations::{DeformationRecord, Deformations, MorphRecord};
pub use drawables::Drawables;
pub use frame::Frame;
pub use picking::PickCandidate;
pub use punctual_lights::PunctualLights;
pub use spawned_assets::{AssetFinder, SlotSet, SpawnedAssets};
pub use translucents::Translucents;
