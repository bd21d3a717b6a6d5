//! Custom WGSL for materials.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A custom surface shader for a [`Material`](super::Material).
///
/// Its WGSL has a `fn surface(at: Fragment, plain: Surface) -> Surface`, which modifies the material's
/// surface before lighting, or a `fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex`, which moves its
/// vertices, or both. Renderers compile it, and report its errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurfaceShader {
    /// The name in error messages.
    pub name: String,
    /// The WGSL, which may import Specula's modules.
    pub source: String,
    file: Option<PathBuf>,
}

impl SurfaceShader {
    /// A shader from source text.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self { name: name.into(), source: source.into(), file: None }
    }

    /// A shader from a file, which [`Assets::reload_shaders`](super::Assets::reload_shaders) hot-reloads.
    pub fn load(path: impl AsRef<Path>) -> io::Result<Self> {
        let (path, text) = (path.as_ref(), std::fs::read_to_string(&path)?);
        let source = text.trim_start_matches('\u{feff}');
        Ok(Self { file: Some(path.to_owned()), ..Self::new(path.display().to_string(), source) })
    }

    /// The file's shader, if it has changed. `None` also while the file cannot be read, as during an editor's
    /// save.
    pub(super) fn reloaded(&self) -> Option<Self> {
        Self::load(self.file.as_ref()?).ok().filter(|saved| saved.source != self.source)
    }
}
