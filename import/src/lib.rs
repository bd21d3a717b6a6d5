//! Reads glTF models, HDR images and Specula's scene files into entities. Nothing here knows a GPU.
//!
//! The cargo features `draco`, `ktx2`, `meshopt` and `webp` each add a decoder.

mod budget;
mod error;
mod framing;
mod gltf;
mod images;
#[cfg(feature = "ktx2")]
mod ktx2;
mod options;
mod scene;

pub use error::Error;
pub use gltf::{Instance, Model};
pub use images::load_panorama;
pub use options::{Choice, Options, Progress};
pub use scene::Scene;
