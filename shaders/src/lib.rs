//! Specula's WGSL: a file for each pass, and modules that any shader can import.
//!
//! Imports are [WESL](https://wesl-lang.dev)'s. Names are not mangled, so a binding in a module
//! keeps the name by which a pass binds it.
//!
//! ```
//! let wgsl = specula_shaders::link("
//!     import specula::surface::depth_at;
//!     @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
//!         return vec4f(depth_at(vec2u(at.xy)));
//!     }")?;
//! assert!(wgsl.contains("var depth_snapshot"));
//! # Ok::<(), specula_shaders::LinkError>(())
//! ```

use wesl::{ManglerKind, ModulePath, VirtualResolver, Wesl, syntax::PathOrigin};

macro_rules! embed {
    ($folder:literal: $($name:ident),* $(,)?) => {
        &[$((stringify!($name), include_str!(concat!("../wgsl/", $folder, "/", stringify!($name), ".wgsl")))),*]
    };
}

/// The name and the source of each module under `specula::`.
pub const MODULES: &[(&str, &str)] = embed!("lib":
    box,
    environment,
    fog,
    ggx,
    gloss,
    highlight,
    ladder,
    lamps,
    lights,
    liquid,
    material,
    math,
    mesh,
    mirrors,
    noise,
    pose,
    probes,
    regions,
    response,
    sphere,
    sun,
    surface,
    tiles,
    trace,
    view,
);

/// The name and the source of each built-in pass.
pub const PASSES: &[(&str, &str)] = embed!("passes":
    brdf_table,
    color_and_depth,
    composite,
    cube_from_panorama,
    cube_mipmap,
    decal_multiply,
    depth_pyramid,
    depth_snapshot,
    fog,
    gloss_blur,
    light_grid,
    lighting,
    load_bake,
    mipmap,
    mirror_lookup,
    opaque,
    prefilter,
    probe_face,
    ssr_regions,
    ssr_resolve,
    ssr_tiles,
    ssr_trace,
    translucent,
);

/// A shader does not parse, or imports what does not exist. The message shows the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(String);

/// Resolves a shader's imports, and returns WGSL with only what its entry points use.
pub fn link(source: &str) -> Result<String, LinkError> {
    let root = ModulePath::new(PathOrigin::Absolute, vec!["shader".into()]);
    let mut resolver = VirtualResolver::new();
    resolver.add_module(root.clone(), source.into());
    for &(name, module) in MODULES {
        resolver.add_module(
            ModulePath::new(PathOrigin::Package("specula".into()), vec![name.into()]),
            module.into(),
        );
    }
    let linked = Wesl::new("")
        .set_custom_resolver(resolver)
        .set_mangler(ManglerKind::None)
        .compile(&root)
        .map(|wgsl| wgsl.to_string());
    linked.map_err(|error| LinkError(error.to_string()))
}
