//! Applies a scene file's `[fog]`, `[ambient_occlusion]`, `[ray_tracing]` and `[post]`.

use specula_ecs::{
    AmbientOcclusion, AutoExposure, Bloom, ColorGrading, DepthOfField, Fog, MotionBlur, Name, RayTracing,
};
use toml::Spanned;

use super::{
    format::{File, PostTable},
    loader::Loader,
    values::overlay,
};
use crate::{error::Outcome, scene::Scene};

/// Call it once the camera is set, since that gives the default focus distance.
pub(super) fn apply_effects(scene: &mut Scene, file: &File) {
    if let Some(table) = &file.fog {
        let fog = overlay!(Fog::default(), table => color, density, height, falloff, lamp_glow);
        scene.world.spawn((fog, Name("fog".into())));
    }
    if let Some(table) = &file.ambient_occlusion {
        scene.settings.ambient_occlusion =
            Some(overlay!(AmbientOcclusion::default(), table => radius, strength));
    }
    if let Some(table) = &file.ray_tracing {
        scene.settings.ray_tracing = Some(overlay!(RayTracing::default(), table => rays));
    }
    let (Some(table), post) = (file.post.as_ref().map(Spanned::get_ref), &mut scene.settings.post) else {
        return;
    };
    *post = overlay!(*post, table => exposure, tonemap, antialias, render_scale, dither);
    post.samples = table.samples.map(u32::from);
    if let Some(table) = &table.motion_blur {
        post.motion_blur = Some(overlay!(MotionBlur::default(), table => shutter));
    }
    if let Some(table) = &table.depth_of_field {
        let focused = DepthOfField { focus: scene.camera.focus, ..DepthOfField::default() };
        post.depth_of_field = Some(overlay!(focused, table => focus, range, strength));
    }
    if let Some(table) = &table.bloom {
        post.bloom = Some(overlay!(Bloom::default(), table => strength, radius));
    }
}

impl Loader {
    /// Applies `auto_exposure` and `color_grading`.
    pub fn apply_color(&self, scene: &mut Scene, post: &PostTable) -> Outcome<()> {
        if let Some(table) = &post.auto_exposure {
            if post.exposure.is_some() {
                return Err(
                    "`auto_exposure` takes the place of `exposure`; give it a `compensation` in stops".into(),
                );
            }
            scene.settings.post.auto_exposure =
                Some(overlay!(AutoExposure::default(), table => compensation, speed, min, max));
        }
        if let Some(table) = &post.color_grading {
            let lut = table.lut.as_ref().map(|path| self.lut(scene, path)).transpose()?;
            let grading = ColorGrading { lut, ..ColorGrading::default() };
            scene.settings.post.color_grading =
                Some(overlay!(grading, table => temperature, tint, contrast, saturation));
        }
        scene.settings.post.validate().map_err(|error| error.to_string())
    }
}
