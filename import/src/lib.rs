//! Reads glTF models, HDR images and Specula's scene files into entities. Nothing here knows a GPU.

mod error;
mod framing;
mod gltf;
mod images;
mod scene;

pub use error::Error;
pub use gltf::Model;
pub use images::load_panorama;
pub use scene::Scene;
