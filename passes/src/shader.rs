//! From WGSL with imports to a [`Shader`].

use std::{ops::Deref, sync::OnceLock};

use specula_framegraph::Shader;

/// WGSL that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ShaderError {
    /// It does not parse, or an import is wrong.
    #[error("shader `{0}`: {1}")]
    Link(String, specula_shaders::LinkError),
    /// It is not valid once linked.
    #[error(transparent)]
    Invalid(#[from] specula_framegraph::ShaderError),
}

/// Makes a shader of WGSL that may import Specula's modules, such as `specula::surface`.
pub fn shader(name: &str, source: &str) -> Result<Shader, ShaderError> {
    let wgsl = specula_shaders::link(source).map_err(|error| ShaderError::Link(name.into(), error))?;
    Ok(Shader::new(name, &wgsl)?)
}

/// One of Specula's own, which is linked when a frame first needs it.
pub(crate) struct BuiltIn(&'static str, OnceLock<Shader>);

impl BuiltIn {
    pub const fn new(name: &'static str) -> Self {
        Self(name, OnceLock::new())
    }
}

impl Deref for BuiltIn {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        self.1.get_or_init(|| {
            let (name, source) =
                specula_shaders::PASSES.iter().find(|(name, _)| *name == self.0).expect("it is listed");
            shader(name, source).unwrap_or_else(|error| panic!("{error}"))
        })
    }
}
