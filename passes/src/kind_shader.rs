//! The WGSL of a kind of custom geometry, linked into each pass and with each surface shader that draws it.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use specula_ecs::SurfaceShader;
use specula_framegraph::Shader;
use specula_shaders::{AbsentTextures, KIND_PREFIX};

use crate::shader::{GBUFFER, ShaderError, error_in_source, with_custom};

/// An entry point with which the WGSL compiles on its own.
const CALLER: &str = "@vertex fn specula_calls_place() -> @builtin(position) vec4f {
    let returned: specula::vertex::MeshVertex = place(specula::drawable::Instance(), specula::vertex::MeshVertex());
    return vec4f();
}";

/// A pass's shader, the source of a surface shader, and the textures that their material lacks.
type VariantKey = (Shader, Option<String>, AbsentTextures);

pub(crate) struct KindShader {
    pub name: &'static str,
    /// Tests a shader's array of the kind's records, by its name.
    pub check: fn(&Shader, &str) -> Result<(), String>,
    source: String,
    variants: Mutex<HashMap<VariantKey, Result<Shader, ShaderError>>>,
}

impl KindShader {
    pub fn new(
        name: &'static str,
        source: &str,
        check: fn(&Shader, &str) -> Result<(), String>,
    ) -> Result<Self, ShaderError> {
        let shader = Self { name, check, source: source.into(), variants: Mutex::default() };
        let linked = shader.variant_for(&GBUFFER, None, AbsentTextures::default())?;
        check(&linked, &format!("{KIND_PREFIX}records"))
            .map_err(|why| ShaderError::Binding(name.into(), why))?;
        Ok(shader)
    }

    /// A variant is linked on first use.
    pub fn variant_for(
        &self,
        pass: &Shader,
        surface: Option<&SurfaceShader>,
        absent: AbsentTextures,
    ) -> Result<Shader, ShaderError> {
        let surface = surface.map(|surface| surface.source.as_str());
        let link = || {
            with_custom(pass, self.name, (surface, Some(&self.source)), absent).map_err(|error| {
                error_in_source(self.name, &format!("{}\n{CALLER}", self.source)).unwrap_or(error)
            })
        };
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        variants.entry((pass.clone(), surface.map(String::from), absent)).or_insert_with(link).clone()
    }
}
