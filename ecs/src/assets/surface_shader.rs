//! A material's own WGSL.

use std::{
    io,
    path::{Path, PathBuf},
};

/// WGSL with a `fn surface(at: Fragment, plain: Surface) -> Surface`, which has the last word on a
/// [`Material`](super::Material). Renderers compile it, and report what is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurfaceShader {
    /// For messages.
    pub name: String,
    /// It may import Specula's modules.
    pub source: String,
    file: Option<PathBuf>,
}

impl SurfaceShader {
    /// One that is part of the program.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self { name: name.into(), source: source.into(), file: None }
    }

    /// One that [`Assets::reload_shaders`](super::Assets::reload_shaders) keeps up with its file.
    pub fn load(path: impl AsRef<Path>) -> io::Result<Self> {
        let (path, text) = (path.as_ref(), std::fs::read_to_string(&path)?);
        let source = text.trim_start_matches('\u{feff}');
        Ok(Self { file: Some(path.to_owned()), ..Self::new(path.display().to_string(), source) })
    }

    /// `None` too while the file cannot be read, as in the middle of an editor's save.
    pub(super) fn saved_anew(&self) -> Option<Self> {
        Self::load(self.file.as_ref()?).ok().filter(|saved| saved.source != self.source)
    }
}
