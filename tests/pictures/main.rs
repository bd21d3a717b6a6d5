//! Draws small scenes through the public API, and holds their pixels against worked-out values.

mod ambient_occlusion;
mod assets;
mod bloom;
mod cameras;
mod composite;
mod decals;
mod decals_baked;
mod decals_images;
mod decals_paint;
mod deform;
mod depth_of_field;
mod examples;
mod exposure;
mod faults;
mod finishes;
mod fog;
mod frames;
mod gbuffer;
mod history;
mod instances;
mod kit;
mod lamp_shadows;
mod lamps;
mod limits;
mod liquids;
mod materials;
mod meshes;
mod picking;
mod recipe;
mod shadows;
mod soak;
mod strewn;
#[allow(dead_code, reason = "other test binaries use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod surface_shaders;
mod textures;
mod translucents;
