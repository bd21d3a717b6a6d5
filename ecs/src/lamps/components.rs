//! Point and spot lights, with the units and shapes of glTF's `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;

/// A lamp that shines every way from the entity's position. The entity's scale does not change it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    /// Linear.
    pub color: Vec3,
    /// In candela: the lux that it gives at 1 m.
    pub intensity: f32,
    /// Where its light has faded to nothing, in metres. With `None`, where it would give
    /// [`FAINTEST`](Self::FAINTEST). A lamp costs what this covers.
    pub range: Option<f32>,
    /// Of the glowing ball, in metres. It widens highlights, and nothing within it casts a shadow.
    pub radius: f32,
    /// Scales its highlights. Give 0 to a lamp that stands for a glowing mesh, which reflections show already.
    pub highlight: f32,
    /// Whether it asks for a shadow map.
    pub shadows: bool,
}

impl PointLight {
    /// The lux at which a lamp with no range ends.
    pub const FAINTEST: f32 = 0.01;

    /// The default lamp, with this colour and this many candela.
    pub fn new(color: impl Into<Vec3>, intensity: f32) -> Self {
        Self { color: color.into(), intensity, ..Self::default() }
    }

    /// Its `range`, given or not.
    pub fn reach(&self) -> f32 {
        self.range.unwrap_or_else(|| (self.color.max_element() * self.intensity / Self::FAINTEST).sqrt())
    }

    /// The same lamp, cut to a cone.
    pub fn spot(self, inner_angle: f32, outer_angle: f32) -> SpotLight {
        let Self { color, intensity, range, radius, highlight, shadows } = self;
        SpotLight { color, intensity, range, radius, highlight, shadows, inner_angle, outer_angle }
    }
}

impl Default for PointLight {
    fn default() -> Self {
        Self { color: Vec3::ONE, intensity: 1.0, range: None, radius: 0.0, highlight: 1.0, shadows: true }
    }
}

/// A [`PointLight`] cut to a cone around the entity's local -Z. A narrower cone is no brighter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotLight {
    /// Linear.
    pub color: Vec3,
    /// In candela, within the inner angle.
    pub intensity: f32,
    /// See [`PointLight::range`].
    pub range: Option<f32>,
    /// See [`PointLight::radius`].
    pub radius: f32,
    /// See [`PointLight::highlight`].
    pub highlight: f32,
    /// Whether it asks for a shadow map.
    pub shadows: bool,
    /// From the axis to where it starts to fade, in radians.
    pub inner_angle: f32,
    /// From the axis to where it ends: at most a right angle.
    pub outer_angle: f32,
}

impl SpotLight {
    /// The same lamp, without its cone.
    pub fn point(self) -> PointLight {
        let Self { color, intensity, range, radius, highlight, shadows, .. } = self;
        PointLight { color, intensity, range, radius, highlight, shadows }
    }
}

impl Default for SpotLight {
    fn default() -> Self {
        PointLight::default().spot(0.0, FRAC_PI_4)
    }
}
