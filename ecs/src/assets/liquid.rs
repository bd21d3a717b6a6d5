//! Translucent surfaces that move with time.

use glam::Vec3;

use crate::fault::{are_amounts, is_divisor};

/// What a [`Material`](super::Material) is, if it is not solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each type says it")]
pub enum Liquid {
    Water(Water),
    Film(Film),
}

impl Liquid {
    pub(super) fn is_sound(self) -> bool {
        match self {
            Self::Water(Water { absorption, wave_height, wave_length, speed }) => {
                are_amounts(absorption.extend(wave_height).to_array())
                    && is_divisor(wave_length)
                    && speed.is_finite()
            }
            Self::Film(Film { sheen, image, bumps }) => are_amounts([sheen, image]) && is_divisor(bumps),
        }
    }
}

/// A surface with waves, over a body that takes the material's colour with depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    /// For red, green and blue: a path of `d` metres lets `exp(-absorption * d)` through.
    pub absorption: Vec3,
    /// From trough to crest of the longest wave, in metres. Waves turn the normal, and move no vertex.
    pub wave_height: f32,
    /// Of the longest wave, in metres.
    pub wave_length: f32,
    /// 1 moves each wave as fast as gravity does.
    pub speed: f32,
}

impl Default for Water {
    fn default() -> Self {
        Self { absorption: Vec3::new(1.2, 0.5, 0.4), wave_height: 0.02, wave_length: 1.5, speed: 1.0 }
    }
}

/// A slick on the ground. The material's colour tints what lies under it, its roughness draws the
/// image out into streaks, and the vertices' alpha is its coverage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// Scales the iridescence, whose share is `0.22 + 0.75 g` with `g = (1 - n.v)^3`.
    pub sheen: f32,
    /// Scales the reflection, whose share is `0.25 + 0.75 g`.
    pub image: f32,
    /// How many bumps a metre break up a rough film's image.
    pub bumps: f32,
}

impl Default for Film {
    fn default() -> Self {
        Self { sheen: 1.0, image: 1.0, bumps: 12.0 }
    }
}
