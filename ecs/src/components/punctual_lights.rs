//! Point and spot lights, with the units and shapes of glTF's `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;

/// A point light at the entity's position. The entity's scale does not change it.
#[doc(alias = "punctual light")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    /// The linear colour.
    pub color: Vec3,
    /// The luminous intensity, in candela: the illuminance in lux at 1 m.
    pub intensity: f32,
    /// The distance at which the light has faded to zero, in metres. The light's cost grows with it.
    ///
    /// With `None`, the distance at which the illuminance falls to
    /// [`MIN_ILLUMINANCE`](Self::MIN_ILLUMINANCE), or to that over the exposure where the exposure is above 1.
    pub range: Option<f32>,
    /// The radius of the source, in metres. It widens highlights and softens shadows, and nothing within it casts a shadow.
    pub radius: f32,
    /// Scales the specular highlights. Use 0 for a light that stands for an emissive mesh, which reflections
    /// show already.
    pub highlight: f32,
    /// Whether the light requests a shadow map.
    pub shadows: bool,
}

impl PointLight {
    /// The illuminance at which a light with no range is cut off, in lux.
    pub const MIN_ILLUMINANCE: f32 = 0.01;

    /// The default light, with this colour and this intensity in candela.
    pub fn new(color: impl Into<Vec3>, intensity: f32) -> Self {
        Self { color: color.into(), intensity, ..Self::default() }
    }

    /// The range, whether given or derived from the intensity for an exposure of up to 1.
    pub fn effective_range(&self) -> f32 {
        self.range
            .unwrap_or_else(|| (self.color.max_element() * self.intensity / Self::MIN_ILLUMINANCE).sqrt())
    }

    /// A spot light with the same parameters, and this cone.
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

/// A spot light: a [`PointLight`] limited to a cone around the entity's local -Z. A narrower cone is no
/// brighter.
#[doc(alias = "punctual light")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotLight {
    /// The linear colour.
    pub color: Vec3,
    /// The luminous intensity within the inner angle, in candela.
    pub intensity: f32,
    /// See [`PointLight::range`].
    pub range: Option<f32>,
    /// See [`PointLight::radius`].
    pub radius: f32,
    /// See [`PointLight::highlight`].
    pub highlight: f32,
    /// Whether the light requests a shadow map.
    pub shadows: bool,
    /// The angle from the axis at which the light starts to fade, in radians.
    pub inner_angle: f32,
    /// The angle from the axis at which the light ends: at most a right angle.
    pub outer_angle: f32,
}

impl SpotLight {
    /// A point light with the same parameters.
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
