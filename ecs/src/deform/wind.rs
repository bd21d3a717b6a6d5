//! A sideways sine bend.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{Aabb, Fault, fault::is_divisor};

/// Sways the entity's mesh by the weights of [`Mesh::with_sway`](crate::Mesh::with_sway), as
/// [`Settings::time`](crate::Settings::time) goes on.
///
/// The phase depends on the place in the world, so instances do not move in step, and the parts of a model stay joined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// The line along which vertices move, in the world. It need not be of unit length.
    pub direction: Vec3,
    /// How far a vertex of weight 1 goes to either side, in metres.
    pub amplitude: f32,
    /// Swings a second.
    pub frequency: f32,
    /// The metres between gusts, along `direction`. With infinity, all places swing together.
    pub wavelength: f32,
    /// How many waves run from the held end to the free one: 0 for a tree, 1 or 2 for a flag.
    pub ripples: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self { direction: Vec3::X, amplitude: 0.2, frequency: 0.5, wavelength: 12.0, ripples: 0.0 }
    }
}

/// A [`Wind`] at one time, for positions relative to one origin. Angles are in turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Wave {
    /// The farthest that a vertex moves.
    pub swing: Vec3,
    /// The angle at the origin.
    pub phase: f32,
    /// How the angle falls with the position.
    pub lag: Vec3,
    /// How it falls with the weight.
    pub ripples: f32,
}

impl Wind {
    /// Gusts come at a slant, so that things in a row across the wind differ too.
    const SLANT: f32 = 0.4;

    pub(super) fn wave(&self, origin: Vec3, time: f32) -> Wave {
        let direction = self.direction.normalize();
        let lag = (direction + direction.cross(Vec3::Y) * Self::SLANT) / self.wavelength;
        // Whole turns are dropped in double precision, since time and origin may be large.
        let phase = f64::from(self.frequency) * f64::from(time) - lag.as_dvec3().dot(origin.as_dvec3());
        Wave { swing: direction * self.amplitude, phase: phase.fract() as f32, lag, ripples: self.ripples }
    }

    /// Around all that it ever adds to a position.
    pub(super) fn reach(&self) -> Result<Aabb, Fault> {
        let swing = (self.direction.try_normalize().ok_or(Fault::BadWind)? * self.amplitude).abs();
        let finite = (self.amplitude + self.frequency + self.ripples).is_finite();
        (finite && (is_divisor(self.wavelength) || self.wavelength == f32::INFINITY))
            .then_some(Aabb { min: -swing, max: swing })
            .ok_or(Fault::BadWind)
    }
}

impl Wave {
    pub(super) fn offset(&self, position: Vec3, weight: f32) -> Vec3 {
        self.swing * weight * (TAU * (self.phase - self.lag.dot(position) - self.ripples * weight)).sin()
    }
}
