//! Probes, which capture radiance and irradiance at points of the world.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3};

use crate::{
    assets::{Handle, Panorama},
    limits::MAX_PROBES,
};

/// A reflection and irradiance probe, captured at the entity's position.
#[doc(alias("reflection probe", "light probe"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// The half extents of the probe's box, in the entity's space. The probe then lights only that box, and
    /// its reflections are parallax-corrected to the box's walls.
    pub half_extents: Option<Vec3>,
    /// The offset from the entity, which is the centre of the box, to the capture point.
    pub offset: Vec3,
    /// The distance outside the box over which the probe fades out, in metres.
    pub blend: f32,
    /// An environment map that replaces the capture.
    pub image: Option<Handle<Panorama>>,
}

impl Probe {
    /// A box-projected probe.
    pub fn boxed(half_extents: impl Into<Vec3>) -> Self {
        Self { half_extents: Some(half_extents.into()), ..Self::default() }
    }
}

impl Default for Probe {
    fn default() -> Self {
        Self { half_extents: None, offset: Vec3::ZERO, blend: 0.5, image: None }
    }
}

/// A regular grid of probes in world space. A surface blends the eight around it, or the nearest if it is
/// outside the grid.
#[doc(alias = "irradiance volume")]
#[derive(Clone, Debug, PartialEq)]
pub struct ProbeGrid {
    /// The first probe's position.
    pub origin: Vec3,
    /// The distance between probes along each axis, in metres.
    pub spacing: Vec3,
    /// The number of probes along each axis.
    pub counts: UVec3,
    /// Environment maps that replace the captures of some cells.
    pub images: Vec<(UVec3, Handle<Panorama>)>,
}

impl ProbeGrid {
    /// The maximum number of probes in a world.
    pub const MAX_PROBES: u64 = MAX_PROBES;

    /// A grid whose cells are all captured.
    pub fn new(origin: impl Into<Vec3>, spacing: impl Into<Vec3>, counts: impl Into<UVec3>) -> Self {
        Self { origin: origin.into(), spacing: spacing.into(), counts: counts.into(), images: Vec::new() }
    }

    /// The number of probes in the grid.
    pub fn cells(&self) -> u64 {
        self.counts.to_array().into_iter().fold(1, |cells, count| u64::saturating_mul(cells, count.into()))
    }
}

/// Per-entity irradiance, as spherical harmonics. It replaces a mesh's diffuse light from probes and the sky,
/// but not its reflections.
///
/// The coefficients are those of the incoming radiance in the real basis, on the world's axes, in the order
/// 1, y, z, x, xy, yz, 3z² - 1, xz, x² - y². Each basis function is normalised, and has a positive sign.
#[doc(alias("irradiance", "spherical harmonics"))]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ambient(pub [Vec3; 9]);

impl Ambient {
    /// Uniform radiance from all directions.
    pub fn even(radiance: impl Into<Vec3>) -> Self {
        let mut coefficients = [Vec3::ZERO; 9];
        coefficients[0] = radiance.into() * 2.0 * PI.sqrt();
        Self(coefficients)
    }
}
