//! A material's surface shader, linked into each pass that draws it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use specula_ecs::SurfaceShader;
use specula_framegraph::Shader;
use specula_shaders::AbsentTextures;

use crate::shader::{GBUFFER, ShaderError, own_name, with_surface};

pub(super) struct GpuSurfaceShader {
    /// The newest version of the shader that compiled.
    pub last_valid: Option<SurfaceShader>,
    pub traits: ShaderTraits,
    /// The names of the bindings that it declares.
    pub own_bindings: Vec<String>,
    linked: Mutex<Linked>,
}

/// The facts about a shader that change how its materials are drawn.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ShaderTraits {
    pub reads_scene_depth: bool,
    pub reads_scene_color: bool,
}

#[derive(Clone, Default)]
struct Linked {
    /// The linked variants of each pass's built-in shader, or `None` for one that failed.
    variants: HashMap<(Shader, AbsentTextures), Option<Shader>>,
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
            return same.with_error(None);
        }
        match (with_surface(&GBUFFER, shader, AbsentTextures::default()), previous) {
            (Ok(opaque), _) => Self::valid(shader, opaque),
            (Err(error), Some(previous)) => previous.with_error(Some(error)),
            (Err(error), None) => Self {
                last_valid: None,
                traits: ShaderTraits::default(),
                own_bindings: Vec::new(),
                linked: Linked { error: Some(error), ..Linked::default() }.into(),
            },
        }
    }

    /// A pass's shader with this surface shader linked in. A variant is linked on first use.
    pub fn variant_for(&self, pass: &Shader, absent: AbsentTextures) -> Option<Shader> {
        let valid = self.last_valid.as_ref()?;
        // Only a shader with bindings of its own needs the room. Any other has one variant for all its materials.
        let needs_room = !self.own_bindings.is_empty() || self.traits.reads_scene_color;
        let absent = if needs_room { absent } else { AbsentTextures::default() };
        let Linked { variants, error } = &mut *self.linked();
        let link = || with_surface(pass, valid, absent).map_err(|cause| *error = Some(cause)).ok();
        variants.entry((pass.clone(), absent)).or_insert_with(link).clone()
    }

    pub fn name(&self) -> Option<&str> {
        Some(&self.last_valid.as_ref()?.name)
    }

    pub fn error(&self) -> Option<ShaderError> {
        self.linked().error.clone()
    }

    fn valid(shader: &SurfaceShader, opaque: Shader) -> Self {
        // The linker leaves out whatever the shader does not use.
        let module = opaque.module();
        let calls =
            |name| module.functions.iter().any(|(_, function)| function.name.as_deref() == Some(name));
        let bound = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        let own_bindings = bound.filter_map(|(_, global)| own_name(global.name.as_deref()?));
        Self {
            last_valid: Some(shader.clone()),
            traits: ShaderTraits {
                reads_scene_depth: calls("scene_depth"),
                reads_scene_color: calls("scene_color"),
            },
            own_bindings: own_bindings.map(String::from).collect(),
            linked: Mutex::new(Linked {
                variants: HashMap::from_iter([(
                    (GBUFFER.clone(), AbsentTextures::default()),
                    Some(opaque.clone()),
                )]),
                error: None,
            }),
        }
    }

    fn with_error(&self, error: Option<ShaderError>) -> Self {
        Self {
            last_valid: self.last_valid.clone(),
            traits: self.traits,
            own_bindings: self.own_bindings.clone(),
            linked: Linked { error, ..self.linked().clone() }.into(),
        }
    }

    fn linked(&self) -> MutexGuard<'_, Linked> {
        self.linked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ShaderTraits {
    pub fn reads_backdrop(self) -> bool {
        self.reads_scene_depth || self.reads_scene_color
    }
}
