//! Settings that no picture can be drawn with.

use crate::{AmbientOcclusion, Bloom, DepthOfField, Post, ScreenSpace, Settings};

/// A setting that is out of its range.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the setting `{name}` is {value}, and must be {expected}")]
pub struct SettingError {
    /// Its path in [`Settings`].
    pub name: &'static str,
    /// What it is.
    pub value: f32,
    expected: &'static str,
}

type Checked = Result<(), SettingError>;

impl Settings {
    /// Checks the numbers that a frame would be spoilt by. Renderers call it.
    pub fn validate(&self) -> Checked {
        let ScreenSpace { max_roughness, reach, thickness, blur, .. } = self.screen_space;
        let AmbientOcclusion { radius, strength } = self.ambient_occlusion.unwrap_or_default();
        finite("time", self.time)?;
        require("shadow_texels", self.shadow_texels as f32, self.shadow_texels > 0, "at least 1")?;
        amount("shadow_fade", self.shadow_fade)?;
        require("mirrors.frames", self.mirrors.frames, self.mirrors.frames >= 0.0, "at least 0")?;
        amount("screen_space.max_roughness", max_roughness)?;
        amount("screen_space.reach", reach)?;
        amount("screen_space.thickness", thickness)?;
        amount("screen_space.blur", blur)?;
        amount("ambient_occlusion.radius", radius)?;
        amount("ambient_occlusion.strength", strength)?;
        self.post.validate()
    }
}

impl Post {
    /// See [`Settings::validate`].
    pub fn validate(&self) -> Checked {
        let DepthOfField { focus, range, strength: blur } = self.depth_of_field.unwrap_or_default();
        let Bloom { strength, radius } = self.bloom.unwrap_or_default();
        amount("post.exposure", self.exposure)?;
        finite("post.depth_of_field.focus", focus)?;
        amount("post.depth_of_field.range", range)?;
        amount("post.depth_of_field.strength", blur)?;
        amount("post.bloom.strength", strength)?;
        amount("post.bloom.radius", radius)
    }
}

fn finite(name: &'static str, value: f32) -> Checked {
    require(name, value, value.is_finite(), "finite")
}

fn amount(name: &'static str, value: f32) -> Checked {
    require(name, value, crate::fault::are_amounts([value]), "finite and not negative")
}

fn require(name: &'static str, value: f32, holds: bool, expected: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(SettingError { name, value, expected }) }
}
