//! Links the WGSL of a material or of custom geometry into a pass, and binds its resources.

use specula_ecs::{Handle, SurfaceShader};
use specula_framegraph::{Input, PassBuilder, Raster, Shader, Variant, VariantInput};
use specula_shaders::{KIND_PREFIX, OWN_PREFIX};

use crate::{
    frame::{drawables::DrawableFrame, scene::Scene},
    shader::{ShaderError, own_name},
};

/// The pass's variant for a material's shader and its index of bindings. With `None` the plain material is drawn, and
/// the report has the reason.
pub(super) fn variant(
    pass: &mut PassBuilder<'_, '_, Raster>,
    scene: &Scene<'_>,
    shader: Handle<SurfaceShader>,
    bindings: u32,
) -> Option<Variant> {
    let linked = scene.assets.with_surface_shader(pass.shader(), shader, bindings)?;
    bind(pass, scene, &linked, bindings, |_| None)
}

/// The same for a kind of custom geometry, whose material may have no shader. With `None` it is not drawn.
pub(super) fn kind_variant(
    pass: &mut PassBuilder<'_, '_, Raster>,
    scene: &Scene<'_>,
    kind: &DrawableFrame<'_>,
    shader: Option<Handle<SurfaceShader>>,
    bindings: u32,
) -> Option<Variant> {
    let of_kind = |name: &str| match name.strip_prefix(KIND_PREFIX) {
        Some(own) => kind.bindings.get(own),
        None => kind.mesh_bindings.get(name),
    };
    let mut with_surface = |surface| {
        let linked = kind.shader.variant_for(
            pass.shader(),
            surface,
            scene.assets.materials().bindings(bindings).absent,
        );
        bind(pass, scene, &linked.map_err(|error| report(scene, error)).ok()?, bindings, of_kind)
    };
    let surface = shader.and_then(|shader| scene.assets.surface_shader(shader));
    with_surface(surface).or_else(|| surface.and_then(|_| with_surface(None)))
}

pub(super) fn report(scene: &Scene<'_>, error: ShaderError) {
    if let Some(log) = &scene.log {
        log.borrow_mut().add_shader_error(error);
    }
}

/// A name is looked up by `first`, then in the pass, then in the material, and last in the scene.
fn bind(
    pass: &mut PassBuilder<'_, '_, Raster>,
    scene: &Scene<'_>,
    linked: &Shader,
    bindings: u32,
    first: impl Fn(&str) -> Option<Input>,
) -> Option<Variant> {
    let mut invalid = None;
    let variant = pass.variant_replacing(linked, first, |name| {
        let of_frame = || scene.bindings.get(own_name(name).unwrap_or(name)).map(VariantInput::Graph);
        match scene.assets.material_input(bindings, linked, name) {
            Some(found) => found.map_err(|why| invalid = Some(why)).ok(),
            None => of_frame(),
        }
    });
    let named = |error| ShaderError::Binding(linked.name().into(), invalid.unwrap_or_else(|| explain(error)));
    variant.map_err(|error| report(scene, named(error))).ok()
}

/// The error without the name of its pass, so that all passes give the same.
fn explain(error: specula_framegraph::Error) -> String {
    use specula_framegraph::Error;
    let message = match error {
        Error::MissingBinding { binding, .. } if own_name(&binding).is_some() => {
            format!("it uses `{binding}`, which neither its material nor the scene binds")
        }
        Error::MissingBinding { binding, .. } => format!("it uses `{binding}`, which a material cannot read"),
        Error::Misfit { why, .. } => why,
        other => other.to_string(),
    };
    message.replace(OWN_PREFIX, "").replace(KIND_PREFIX, "")
}
