//! The previous frame's views and poses, from which motion vectors are made.
//!
//! A [`CameraHistory`] lasts from frame to frame. Each extraction compares the new frame with it, and leaves the
//! differences in a [`Motion`].

mod drawables;
mod history;
mod meshes;
mod views;

pub use drawables::PreviousDrawables;
pub use history::{CameraHistory, Motion};
pub use meshes::MovedMeshes;
pub use views::PreviousView;
