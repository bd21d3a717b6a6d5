//! Links a material's own shader into a pass, and binds its resources.

use specula_ecs::{Handle, SurfaceShader};
use specula_framegraph::{PassBuilder, Raster, Variant, VariantInput};

use crate::{
    frame::scene::Scene,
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
    let mut invalid = None;
    let variant = pass.variant(&linked, |name| {
        let of_frame = || scene.bindings.get(own_name(name).unwrap_or(name)).map(VariantInput::Graph);
        match scene.assets.material_input(bindings, name) {
            Some(found) => found.map_err(|why| invalid = Some(why)).ok(),
            None => of_frame(),
        }
    });
    let report = |error: specula_framegraph::Error| {
        let why = invalid.unwrap_or_else(|| explain(error));
        if let Some(log) = &scene.log {
            log.borrow_mut().add_shader_error(ShaderError::Binding(linked.name().into(), why));
        }
    };
    variant.map_err(report).ok()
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
    message.replace(specula_shaders::OWN_PREFIX, "")
}
