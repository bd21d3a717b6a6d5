//! Light that is captured at points of the world, and the plan of capturing it.

mod ambient;
mod layout;
mod schedule;

pub use ambient::Ambient;
use glam::{UVec3, Vec3};
pub use layout::{PlacedProbe, ProbeLayout, Site};
pub use schedule::{BakeJob, BakeSchedule, FACES, SweepBlend};

use crate::{Handle, Panorama};

/// Captures the light at the entity's position, for reflections and diffuse light around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Of the room that it stands for, in the entity's own space. The probe then lights that box
    /// alone, and reflects as if all that it saw lay on the box's walls.
    pub half_extents: Option<Vec3>,
    /// From the entity, which is the middle of the box, to the point of capture.
    pub offset: Vec3,
    /// How far outside its box it fades out, in metres.
    pub blend: f32,
    /// Stands in for the capture.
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

/// Probes on a lattice in the world. A surface blends the eight around it, or outside the grid the nearest.
#[derive(Clone, Debug, PartialEq)]
pub struct ProbeGrid {
    /// The first probe's position.
    pub origin: Vec3,
    /// From probe to probe, in metres.
    pub spacing: Vec3,
    /// Along each axis.
    pub counts: UVec3,
    /// Cells whose light comes from another tool.
    pub images: Vec<(UVec3, Handle<Panorama>)>,
}

impl ProbeGrid {
    /// The most probes in a world.
    pub const MOST: u64 = 4096;

    /// A grid whose cells are all captured.
    pub fn new(origin: impl Into<Vec3>, spacing: impl Into<Vec3>, counts: impl Into<UVec3>) -> Self {
        Self { origin: origin.into(), spacing: spacing.into(), counts: counts.into(), images: Vec::new() }
    }

    /// How many probes it has.
    pub fn cells(&self) -> u64 {
        self.counts.to_array().into_iter().fold(1, |cells, count| u64::saturating_mul(cells, count.into()))
    }
}
