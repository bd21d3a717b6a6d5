//! The entry points that load a [`Scene`] or a panorama by its path.

use std::path::Path;

use crate::{
    error::Error,
    options::{Options, Staging},
    reader,
    scene::Scene,
    scene_file::{self, SavedBake},
};

impl Scene {
    /// Reads a `.toml`, `.gltf`, `.glb` or `.vrm` file. `aspect` is the picture's, for a camera that frames the scene.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn load(path: impl AsRef<Path>, aspect: f32) -> Result<Self, Error> {
        Self::load_with(path, aspect, &Options::default())
    }

    /// Like `load`, with a reader for its files or options for its models.
    pub fn load_with(path: impl AsRef<Path>, aspect: f32, options: &Options) -> Result<Self, Error> {
        Self::open(path.as_ref(), aspect, SavedBake::Load, options)
    }

    /// Like [`load`](Self::load), but without the `.probes` file that a scene file names, so as to bake that anew.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn load_unbaked(path: impl AsRef<Path>, aspect: f32) -> Result<Self, Error> {
        Self::open(path.as_ref(), aspect, SavedBake::Skip, &Options::default())
    }

    /// Reads the text of a scene file. `path` is for messages, and the base of the paths in the text.
    pub fn parse(text: &str, path: &Path, aspect: f32) -> Result<Self, Error> {
        Self::parse_with(text, path, aspect, &Options::default())
    }

    /// Like [`parse`](Self::parse), with a reader for its files or options for its models.
    pub fn parse_with(text: &str, path: &Path, aspect: f32, options: &Options) -> Result<Self, Error> {
        scene_file::build(text, path, aspect, SavedBake::Load, options)
    }

    fn open(path: &Path, aspect: f32, bake: SavedBake, options: &Options) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") if options.staging != Staging::default() => Err(Error::new(
                path,
                "a scene file chooses its models' clips, variants and cameras, and its environment, with its own keys",
            )),
            Some("toml") => {
                let text =
                    reader::read_text(options.reader(), path).map_err(|error| Error::new(path, error))?;
                scene_file::build(&text, path, aspect, bake, options)
            }
            Some("gltf" | "glb" | "vrm") => Self::of_model(path, aspect, options),
            _ => Err(Error::new(path, "a scene is a .toml, .gltf, .glb or .vrm file")),
        }
    }
}

/// Reads a file with [`decode_panorama`](crate::decode_panorama).
#[cfg(not(target_arch = "wasm32"))]
pub fn load_panorama(path: impl AsRef<Path>) -> Result<specula_ecs::Panorama, Error> {
    crate::images::read_panorama(&reader::FileSystem, path.as_ref())
}
