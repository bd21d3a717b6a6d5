//! The API that steps are written against, built-in ones and users' alike.

pub(crate) mod bindings;
mod deformations;
pub(crate) mod draw_log;
pub(crate) mod drawables;
pub(crate) mod gbuffer;
pub(crate) mod record_layout;
pub(crate) mod sample;
pub(crate) mod scene;
pub(crate) mod shadow_maps;
pub(crate) mod step;
pub(crate) mod sunlight;
pub(crate) mod tints;
pub(crate) mod uniforms;
pub(crate) mod view;
