//! Copies all that one camera draws out of the world, into a [`Frame`].

mod ambients;
pub(crate) mod deformations;
mod environment;
mod frame;
mod light_meter;
mod picking;
mod punctual_lights;
mod spawned_assets;
mod tracked_kinds;
mod translucents;

pub use deformations::{DeformationRecord, Deformations, MorphRecord};
pub use frame::Frame;
pub use picking::PickCandidate;
pub use punctual_lights::PunctualLights;
pub use spawned_assets::{SlotSet, SpawnedAssets};
pub use translucents::Translucents;
