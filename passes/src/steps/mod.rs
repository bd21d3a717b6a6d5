//! The built-in frame: the list of steps in the order of running, and a file for each.
//!
//! A new effect is a file here that defines `STEP`, and its entry in the list.

mod ambient_occlusion;
mod auto_exposure;
mod bind_pose;
mod bloom;
mod composite;
mod debug_lines;
mod decal_multiply;
mod deferred_decals;
mod depth_of_field;
mod depth_snapshot;
mod fog;
pub(crate) mod gbuffer;
mod global_illumination;
mod light_clusters;
mod lighting;
mod material_layers;
mod mirror_lookup;
mod motion_blur;
mod motion_vectors;
mod planar_mirror;
mod radiance_cache;
mod reflection_motion;
mod shadows;
mod ssr;
mod taa;
mod transparent;

pub(crate) use lighting::compose_specular;
pub(crate) use taa::ensure_output_size;

use crate::frame::step::{BuiltInStep, DeclareFn};

macro_rules! frame {
    ($($(#[$meta:meta])* $step:ident => $module:ident,)*) => {
        /// A built-in step of the frame, in the order of running.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Step { $($(#[$meta])* $step,)* }

        impl Step {
            pub(crate) const ALL: &[Self] = &[$(Self::$step),*];

            pub(crate) fn definition(self) -> &'static BuiltInStep {
                match self { $(Self::$step => &$module::STEP,)* }
            }
        }
    };
}

frame! {
    /// Shadow maps of the sun, in [`Scene::shadows`](crate::Scene::shadows), and of punctual lights. Once per camera, and per probe.
    Shadows => shadows,
    /// With ray tracing: binds the BVH for `specula::rays`, and updates the world-space radiance cache. Once per camera.
    #[doc(alias = "BVH")]
    RadianceCache => radiance_cache,
    /// Planar reflections: draws the view of each visible mirror, by this same recipe.
    PlanarMirror => planar_mirror,
    /// The G-buffer pass: writes [`ViewFrame::surfaces`](crate::ViewFrame::surfaces) and the depth.
    #[doc(alias = "GBuffer")]
    Opaque => gbuffer,
    /// Material layers: a second G-buffer pass for clearcoat, sheen and specular.
    #[doc(alias = "MaterialLayers")]
    Finish => material_layers,
    /// Draws the receivers of `Sticky` decals again, for each pixel's position in their bind pose.
    BindPose => bind_pose,
    /// Linear depth, or the Hi-Z pyramid, in [`ViewFrame::depth_snapshot`](crate::ViewFrame::depth_snapshot).
    #[doc(alias = "HiZ")]
    DepthSnapshot => depth_snapshot,
    /// The motion vectors of meshes that move, in [`ViewFrame::motion`](crate::ViewFrame::motion), and of transparent ones.
    #[doc(alias = "Velocity")]
    MotionVectors => motion_vectors,
    /// Deferred decals: blends each `Paint` into the G-buffer.
    #[doc(alias = "DeferredDecals")]
    DecalPaint => deferred_decals,
    /// Screen-space ambient occlusion (GTAO), which `load_surface` multiplies into a surface's occlusion.
    #[doc(alias = "SSAO", alias = "GTAO")]
    AmbientOcclusion => ambient_occlusion,
    /// With ray tracing: diffuse global illumination, which takes the place of probes, the sky and ambient occlusion.
    #[doc(alias = "GI")]
    GlobalIllumination => global_illumination,
    /// The planar reflection of each mirror pixel, for `specula::mirrors::mirrored_at`.
    MirrorLookup => mirror_lookup,
    /// Clustered light culling of point and spot lights, for `specula::lights::direct_light`.
    #[doc(alias = "LightClusters")]
    LightGrid => light_clusters,
    /// Deferred lighting: writes the scene colour, and in a view with SSR the indirect specular buffer.
    Lighting => lighting,
    /// Multiply decals: multiplies each `Decal` into the colour.
    DecalMultiply => decal_multiply,
    /// Screen-space reflections. After it, the indirect specular buffer is composed into the colour.
    #[doc(alias = "SSR")]
    SsrTrace => ssr,
    /// The motion vectors of the images in mirrors and in SSR, for `specula::motion_layers::visible_motion`.
    ReflectionMotion => reflection_motion,
    /// Height fog, blended over the colour and the sky.
    Fog => fog,
    /// The forward pass: lights transparent meshes, and blends them from back to front in each pixel (OIT).
    #[doc(alias = "Transparent")]
    Translucent => transparent,
    /// Depth of field. Once per camera.
    DepthOfField => depth_of_field,
    /// Temporal anti-aliasing and upscaling. After it the view has the output's size, and no jitter. Once per camera.
    #[doc(alias = "Upscaling")]
    Taa => taa,
    /// Motion blur. Once per camera.
    MotionBlur => motion_blur,
    /// Bloom. Once per camera.
    Bloom => bloom,
    /// Auto exposure: meters the colour for the composite. Once per camera.
    AutoExposure => auto_exposure,
    /// Debug lines, in an overlay for the composite. Once per camera.
    DebugLines => debug_lines,
    /// Exposure, colour grading, tone mapping and anti-aliasing, into the camera's target. Once per camera.
    Composite => composite,
}

impl Step {
    /// The function that declares the step's passes. A replacement can call it, and `Recipe::replace` can restore it.
    pub fn built_in(self) -> DeclareFn {
        self.definition().declare
    }
}
