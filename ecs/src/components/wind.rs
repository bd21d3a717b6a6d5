//! Vertex animation for wind.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{error::Fault, geometry::Aabb, numbers::is_divisor};

/// Vertex animation for wind: a sine wave along one direction.
///
/// It moves the entity's mesh by the weights of [`Mesh::with_sway`](crate::Mesh::with_sway), as
/// [`Settings::time`](crate::Settings::time) advances. The phase depends on the world position, so instances
/// do not move in step, and the parts of a model stay joined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// The direction of motion, in world space. It need not be of unit length.
    pub direction: Vec3,
    /// The displacement to either side of a vertex of weight 1, in metres.
    pub amplitude: f32,
    /// The frequency, in hertz.
    pub frequency: f32,
    /// The distance between gusts along `direction`, in metres. With infinity, all places move in phase.
    pub wavelength: f32,
    /// The number of waves from the fixed end to the free one: 0 for a tree, 1 or 2 for a flag.
    pub ripples: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self { direction: Vec3::X, amplitude: 0.2, frequency: 0.5, wavelength: 12.0, ripples: 0.0 }
    }
}

/// A [`Wind`] evaluated at one time, for positions relative to one origin. Phases are in turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Wave {
    /// The displacement at the wave's crest.
    pub swing: Vec3,
    /// The phase at the origin.
    pub phase: f32,
    /// The decrease of the phase per metre: the wave vector.
    pub lag: Vec3,
    /// The decrease of the phase per unit of weight.
    pub ripples: f32,
}

impl Wind {
    /// Gusts travel at a slant, so that objects in a row across the wind differ in phase too.
    const SLANT: f32 = 0.4;

    pub(crate) fn wave(&self, origin: Vec3, time: f32) -> Wave {
        let direction = self.direction.normalize();
        let lag = (direction + direction.cross(Vec3::Y) * Self::SLANT) / self.wavelength;
        // Whole turns are dropped in double precision, since time and origin may be large.
        let phase = f64::from(self.frequency) * f64::from(time) - lag.as_dvec3().dot(origin.as_dvec3());
        Wave { swing: direction * self.amplitude, phase: phase.fract() as f32, lag, ripples: self.ripples }
    }

    /// The bounds of the displacement, over all times.
    pub(crate) fn offset_bounds(&self) -> Result<Aabb, Fault> {
        let swing = (self.direction.try_normalize().ok_or(Fault::BadWind)? * self.amplitude).abs();
        let finite = (self.amplitude + self.frequency + self.ripples).is_finite();
        (finite && (is_divisor(self.wavelength) || self.wavelength == f32::INFINITY))
            .then_some(Aabb { min: -swing, max: swing })
            .ok_or(Fault::BadWind)
    }
}

impl Wave {
    pub(crate) fn offset(&self, position: Vec3, weight: f32) -> Vec3 {
        self.swing * weight * (TAU * (self.phase - self.lag.dot(position) - self.ripples * weight)).sin()
    }
}
