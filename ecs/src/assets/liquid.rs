//! Animated liquid materials: water and wet films.

use glam::Vec3;

use crate::numbers::{all_non_negative, is_divisor};

/// The liquid shading model of a [`Material`](super::Material).
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each type says it")]
pub enum Liquid {
    Water(Water),
    Film(Film),
}

impl Liquid {
    pub(super) fn is_valid(self) -> bool {
        match self {
            Self::Water(Water { absorption, wave_height, wave_length, speed }) => {
                all_non_negative(absorption.extend(wave_height).to_array())
                    && is_divisor(wave_length)
                    && speed.is_finite()
            }
            Self::Film(Film { sheen, image, bumps }) => all_non_negative([sheen, image]) && is_divisor(bumps),
        }
    }
}

/// Water: a surface with waves, over a volume that takes the material's colour with depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    /// The absorption coefficients for red, green and blue: a path of `d` metres transmits `exp(-absorption *
    /// d)`.
    pub absorption: Vec3,
    /// The height of the longest wave from trough to crest, in metres. Waves perturb the normal, and move no
    /// vertex.
    pub wave_height: f32,
    /// The length of the longest wave, in metres.
    pub wave_length: f32,
    /// Scales the speed of the waves. 1 is that of gravity waves.
    pub speed: f32,
}

impl Default for Water {
    fn default() -> Self {
        Self { absorption: Vec3::new(1.2, 0.5, 0.4), wave_height: 0.02, wave_length: 1.5, speed: 1.0 }
    }
}

/// A thin wet film on the ground.
///
/// The material's colour tints the surface below, its roughness stretches the reflection into streaks, and
/// the vertex alpha is the coverage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// Scales the iridescence, whose weight is `0.22 + 0.75 g` with `g = (1 - n.v)^3`.
    pub sheen: f32,
    /// Scales the reflection, whose weight is `0.25 + 0.75 g`.
    pub image: f32,
    /// The frequency of the bumps that break up a rough film's reflection, per metre.
    pub bumps: f32,
}

impl Default for Film {
    fn default() -> Self {
        Self { sheen: 1.0, image: 1.0, bumps: 12.0 }
    }
}
