//! An entity's own diffuse light.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use hecs::{Entity, World};

use crate::{Fault, Problem};

/// Replaces the diffuse light that a mesh gets from probes and the sky. Its reflections stay.
///
/// These are the real spherical harmonics of the radiance around it, on the world's axes, in the
/// order 1, y, z, x, xy, yz, 3z² - 1, xz, x² - y², each normalised and with a positive sign.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ambient(pub [Vec3; 9]);

impl Ambient {
    /// The surface data has 16 bits for the number of one, and 0 is none.
    pub(crate) const MOST: usize = u16::MAX as usize;

    /// The same radiance from everywhere.
    pub fn even(radiance: impl Into<Vec3>) -> Self {
        let mut coefficients = [Vec3::ZERO; 9];
        coefficients[0] = radiance.into() * 2.0 * PI.sqrt();
        Self(coefficients)
    }

    /// Copies every one, archetype after archetype.
    pub(crate) fn gather(world: &World, all: &mut Vec<Self>, problems: &mut Vec<Problem>) {
        all.clear();
        for (entity, &ambient) in &mut world.query::<(Entity, &Self)>() {
            if all.len() < Self::MOST {
                all.push(ambient);
            } else {
                problems.push(Problem { entity, fault: Fault::TooManyAmbients });
            }
        }
    }
}
