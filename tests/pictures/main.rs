//! Image tests: draws small scenes through the public API, and compares their pixels with analytic values.

mod ambient_occlusion;
mod assets;
mod bloom;
mod cameras;
mod composite;
mod compressed_images;
mod decals;
mod decals_baked;
mod decals_images;
mod deferred_decals;
mod deform;
mod depth_of_field;
mod examples;
mod exposure;
mod faults;
mod fog;
mod frames;
mod gbuffer;
mod history;
mod instances;
mod kit;
mod limits;
mod liquids;
mod lod;
mod lone_models;
mod material_layers;
mod materials;
mod meshes;
mod occlusion_culling;
mod picking;
mod punctual_lights;
mod punctual_shadows;
mod random_worlds;
mod recipe;
mod refraction;
mod shadows;
mod soak;
#[allow(dead_code, reason = "other test binaries use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod surface_shaders;
mod textures;
mod transparency;
mod transparency_order;
mod uploads;
