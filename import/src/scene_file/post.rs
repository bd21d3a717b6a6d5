//! Applies a scene file's `[fog]`, `[ambient_occlusion]` and `[post]`.

use specula_ecs::{AmbientOcclusion, Bloom, DepthOfField, Fog, MotionBlur, Name};

use super::{format::File, values::overlay};
use crate::scene::Scene;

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
    let (Some(table), post) = (&file.post, &mut scene.settings.post) else { return };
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
