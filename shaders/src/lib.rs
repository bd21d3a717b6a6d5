//! Specula's WGSL: a file for each pass, and modules that any shader can import.
//!
//! Imports are [WESL](https://wesl-lang.dev)'s. A binding in a module keeps the name by
//! which a pass binds it.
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

mod link;

pub use link::{LinkError, link, link_surface, unlinked};

macro_rules! embed {
    ($folder:literal: $($name:ident),* $(,)?) => {
        &[$((stringify!($name), include_str!(concat!("../wgsl/", $folder, "/", stringify!($name), ".wgsl")))),*]
    };
}

/// The name and the source of each module under `specula::`.
pub const MODULES: &[(&str, &str)] = embed!("lib":
    bins,
    box,
    custom,
    decal,
    deform,
    edges,
    environment,
    finish,
    focus,
    fog,
    ggx,
    gloss,
    highlight,
    ladder,
    lamp_shadows,
    lamps,
    lights,
    liquid,
    material,
    math,
    mesh,
    mirrors,
    noise,
    occlusion,
    pose,
    probes,
    regions,
    response,
    shading,
    shadow,
    snapshot,
    sphere,
    sun,
    surface,
    tone,
    trace,
    view,
);

/// The name and the source of each built-in pass.
pub const PASSES: &[(&str, &str)] = embed!("passes":
    bloom_double,
    bloom_halve,
    brdf_table,
    color_and_depth,
    composite,
    cube_from_panorama,
    cube_mipmap,
    decal_bin,
    decal_depths,
    decal_multiply,
    decal_paint,
    depth_pyramid,
    depth_pyramid_base,
    depth_snapshot,
    finish,
    focus_gather,
    focus_merge,
    focus_shrink,
    focus_tiles,
    fog,
    gloss_blur,
    halve,
    lamp_shadows,
    light_grid,
    lighting,
    load_bake,
    luma,
    mipmap,
    mirror_lookup,
    occlusion_blur,
    occlusion_gather,
    occlusion_horizons,
    opaque,
    peel,
    pick,
    picture,
    prefilter,
    probe_face,
    ssr_regions,
    ssr_resolve,
    ssr_trace,
    translucent,
);
