//! Links WGSL that has imports into a [`Shader`]: users' shaders, surface shaders and the built-in passes.

use std::{
    ops::Deref,
    sync::{LazyLock, OnceLock},
};

use specula_ecs::SurfaceShader;
use specula_framegraph::Shader;

/// A shader that fails to link or to compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    Shader::new(name, &wgsl).map_err(|error| error_in_source(name, source).unwrap_or(error.into()))
}

/// A built-in shader that draws meshes, with a material's own WGSL in it.
pub(crate) fn with_surface(
    pass: &Shader,
    SurfaceShader { name, source, .. }: &SurfaceShader,
) -> Result<Shader, ShaderError> {
    let linked = specula_shaders::link_surface(source_of(pass.name()), source)
        .map_err(|error| ShaderError::Link(name.clone(), error));
    linked
        .and_then(|wgsl| Ok(pass.stand_in(name, &wgsl)?))
        .map_err(|error| error_in_source(name, &format!("{source}\n{SURFACE_CALLER}")).unwrap_or(error))
}

/// An entry point with which a surface shader compiles on its own.
const SURFACE_CALLER: &str =
    "@fragment fn specula_calls_it() { let returned: Surface = surface(Fragment(), Surface()); }";

/// Linking rewrites the text, so this compiles the source as it was typed, for an error with the right line numbers.
fn error_in_source(name: &str, source: &str) -> Option<ShaderError> {
    match specula_shaders::unlinked(source) {
        Ok(wgsl) => Some(Shader::new(name, &wgsl).err()?.into()),
        Err(error) => Some(ShaderError::Link(name.into(), error)),
    }
}

fn source_of(built_in: &str) -> &'static str {
    specula_shaders::PASSES
        .iter()
        .find(|(name, _)| *name == built_in)
        .expect("a built-in shader has a file")
        .1
}

// The shaders that draw meshes with their materials. They all have the same layout of a material's bind group.
pub(crate) static GBUFFER: BuiltIn = BuiltIn::new("gbuffer");
/// [`GBUFFER`] on a device with binding arrays. Its layout has one more group.
pub(crate) static BINDLESS_GBUFFER: LazyLock<Shader> = LazyLock::new(|| {
    let wgsl = specula_shaders::link_bindless(source_of("gbuffer")).unwrap_or_else(|error| panic!("{error}"));
    Shader::new("gbuffer", &wgsl).unwrap_or_else(|error| panic!("{error}"))
});
pub(crate) static TRANSPARENT: BuiltIn = BuiltIn::new("transparent");
pub(crate) static DEPTH: BuiltIn = BuiltIn::new("depth");
/// Stands in for [`DEPTH`], for meshes with no alpha test.
pub(crate) static DEPTH_ONLY: LazyLock<Shader> = LazyLock::new(|| {
    let wgsl = specula_shaders::link(source_of("depth_only")).unwrap_or_else(|error| panic!("{error}"));
    DEPTH.stand_in("depth_only", &wgsl).unwrap_or_else(|error| panic!("{error}"))
});

/// A shader in `shaders/wgsl/passes`, by its file's name. It is linked when a frame first needs it.
pub(crate) struct BuiltIn(&'static str, OnceLock<Shader>);

impl BuiltIn {
    pub const fn new(name: &'static str) -> Self {
        Self(name, OnceLock::new())
    }
}

impl Deref for BuiltIn {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        self.1.get_or_init(|| shader(self.0, source_of(self.0)).unwrap_or_else(|error| panic!("{error}")))
    }
}
