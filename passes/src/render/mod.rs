//! The entry points that run the frame's steps: cameras, probe bakes and picks.

pub(crate) mod bake;
pub(crate) mod cameras;
pub(crate) mod context;
pub(crate) mod kinds;
pub(crate) mod pick;
mod probe_visibility;
pub(crate) mod recipe;
mod still;
