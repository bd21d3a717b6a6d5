//! Components, assets, views and culling, through the public API.

mod allocation;
mod animation;
mod assets;
mod cascades;
mod culling;
mod deform;
mod errors;
mod frame;
mod hierarchy;
mod instances;
mod mirrors;
mod optics;
mod random_worlds;
mod support;
mod transform;
mod translucents;
