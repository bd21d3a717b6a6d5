//! Reads glTF models and Specula's scene files into entities. Nothing here knows a GPU.

mod error;
mod framing;
mod gltf;
mod images;
mod scene;

pub use error::Error;
pub use gltf::Model;
pub use scene::Scene;
