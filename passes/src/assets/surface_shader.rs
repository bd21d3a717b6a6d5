//! A material's own WGSL, linked into each pass that draws it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use specula_ecs::SurfaceShader;
use specula_framegraph::Shader;

use crate::shader::{GBUFFER, ShaderError, with_surface};

pub(super) struct GpuSurfaceShader {
    /// The newest that compiled.
    good: Option<SurfaceShader>,
    linked: Mutex<Linked>,
}

#[derive(Default)]
struct Linked {
    /// By the built-in shader that each stands in for.
    passes: HashMap<Shader, Shader>,
    error: Option<ShaderError>,
}

impl GpuSurfaceShader {
    /// If it does not compile, what `was` in its slot under the same name goes on.
    pub fn new(shader: &SurfaceShader, was: Option<&Self>) -> Self {
        let was = was.filter(|was| was.good.as_ref().is_some_and(|good| good.name == shader.name));
        // A scene that is loaded again keeps its pipelines.
        if let Some(same) = was.filter(|was| was.good.as_ref() == Some(shader) && was.error().is_none()) {
            let linked = Linked { passes: same.linked().passes.clone(), error: None };
            return Self { good: same.good.clone(), linked: Mutex::new(linked) };
        }
        let (good, passes, error) = match (with_surface(&GBUFFER, shader), was) {
            (Ok(opaque), _) => (Some(shader.clone()), HashMap::from_iter([(GBUFFER.clone(), opaque)]), None),
            (Err(error), Some(was)) => (was.good.clone(), was.linked().passes.clone(), Some(error)),
            (Err(error), None) => (None, HashMap::default(), Some(error)),
        };
        Self { good, linked: Mutex::new(Linked { passes, error }) }
    }

    /// What draws in the place of a pass's shader. Each is linked when it is first drawn with.
    pub fn in_place_of(&self, pass: &Shader) -> Shader {
        let Some(good) = &self.good else { return pass.clone() };
        let Linked { passes, error } = &mut *self.linked();
        let link = || with_surface(pass, good).map_err(|cause| *error = Some(cause)).unwrap_or(pass.clone());
        passes.entry(pass.clone()).or_insert_with(link).clone()
    }

    pub fn error(&self) -> Option<ShaderError> {
        self.linked().error.clone()
    }

    fn linked(&self) -> MutexGuard<'_, Linked> {
        self.linked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
