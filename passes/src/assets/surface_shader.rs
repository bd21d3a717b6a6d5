//! A material's surface shader, linked into each pass that draws it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use specula_ecs::SurfaceShader;
use specula_framegraph::Shader;

use crate::shader::{GBUFFER, ShaderError, with_surface};

pub(super) struct GpuSurfaceShader {
    /// The newest version of the shader that compiled.
    last_valid: Option<SurfaceShader>,
    linked: Mutex<Linked>,
}

#[derive(Default)]
struct Linked {
    /// The linked variant of each pass's built-in shader.
    variants: HashMap<Shader, Shader>,
    error: Option<ShaderError>,
}

impl GpuSurfaceShader {
    /// If the shader does not compile, the slot's previous shader stays in use, provided that it has the same name.
    pub fn new(shader: &SurfaceShader, previous: Option<&Self>) -> Self {
        let previous = previous
            .filter(|previous| previous.last_valid.as_ref().is_some_and(|valid| valid.name == shader.name));
        // A scene that is loaded again keeps its pipelines.
        if let Some(same) = previous
            .filter(|previous| previous.last_valid.as_ref() == Some(shader) && previous.error().is_none())
        {
            let linked = Linked { variants: same.linked().variants.clone(), error: None };
            return Self { last_valid: same.last_valid.clone(), linked: Mutex::new(linked) };
        }
        let (last_valid, variants, error) = match (with_surface(&GBUFFER, shader), previous) {
            (Ok(opaque), _) => (Some(shader.clone()), HashMap::from_iter([(GBUFFER.clone(), opaque)]), None),
            (Err(error), Some(previous)) => {
                (previous.last_valid.clone(), previous.linked().variants.clone(), Some(error))
            }
            (Err(error), None) => (None, HashMap::default(), Some(error)),
        };
        Self { last_valid, linked: Mutex::new(Linked { variants, error }) }
    }

    /// A pass's shader with this surface shader linked in. A variant is linked on first use.
    pub fn variant_for(&self, pass: &Shader) -> Shader {
        let Some(valid) = &self.last_valid else { return pass.clone() };
        let Linked { variants, error } = &mut *self.linked();
        let link = || with_surface(pass, valid).map_err(|cause| *error = Some(cause)).unwrap_or(pass.clone());
        variants.entry(pass.clone()).or_insert_with(link).clone()
    }

    pub fn error(&self) -> Option<ShaderError> {
        self.linked().error.clone()
    }

    fn linked(&self) -> MutexGuard<'_, Linked> {
        self.linked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
