//! Specula's render passes: they turn an extracted [`Frame`](specula_ecs::Frame) into a frame graph.
//!
//! | folder | holds |
//! |---|---|
//! | `steps/` | the frame, as the list [`Step`], and a file for each effect |
//! | `frame/` | the API that built-in steps and users' steps are written against: [`ViewFrame`] and [`Scene`] |
//! | `meshes/` | mesh draws for any pass: draw lists, multi-draw and occlusion culling |
//! | `draw/` | other helpers that steps share: Hi-Z, colour mips and the glossy denoiser |
//! | `ibl/` | image-based lighting: the prefiltered sky, the probes and the BRDF table |
//! | `assets/` | meshes, materials and images on the GPU |
//! | `render/` | the entry points that run steps: cameras, probe bakes and picks |

mod assets;
mod draw;
mod formats;
mod frame;
mod ibl;
mod kind_shader;
mod layout;
mod meshes;
mod packing;
#[cfg(test)]
mod portability;
mod render;
mod shader;
mod steps;

pub use assets::{AssetCache, GpuAssets, Oversized, RayStats, Uploads};
pub use frame::{
    bindings::NamedBindings,
    draw_log::{DrawLog, Occluded},
    drawables::DrawableFrame,
    gbuffer::Surfaces,
    sample::Sample,
    scene::{Scene, Visible, pre_exposure},
    shadow_maps::ShadowMap,
    step::Views,
    view::{Requests, ViewFrame, ViewId},
};
pub use ibl::{Ibl, atlas::Atlas};
pub use render::{
    bake::{PROBE_TEXTURES, ProbeSource},
    cameras::{Destination, Shot},
    context::RenderContext,
    kinds::Kinds,
    pick::Picked,
    recipe::Recipe,
};
pub use shader::{ShaderError, shader};
pub use steps::Step;
