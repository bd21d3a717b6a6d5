//! The glTF 2.0 loader, for `.gltf` and `.glb`. `model` decodes a file, and `instance` spawns it.

mod accessor;
mod animation;
mod buffer;
mod container;
mod deformation;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod geometry;
mod instance;
mod json;
mod lights;
mod material_keys;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod model;
mod nodes;
mod source;
mod spec_gloss;
mod tangents;
mod textures;
mod transform;
mod uri;

pub use instance::Instance;
pub use model::{Model, ModelData};
