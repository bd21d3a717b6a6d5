//! Finds and validates a world's probes.

use glam::{Affine3A, UVec3, Vec3};
use hecs::{Entity, EntityRef, Or, World};

use crate::{
    assets::{Assets, Handle, Panorama},
    components::{Parent, Probe, ProbeGrid},
    error::{Fault, Problem},
    numbers::is_divisor,
    poses::Poses,
};

/// A world's probes in world space, in an order that does not depend on spawn order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProbeLayout {
    /// The [`Probe`]s.
    pub probes: Vec<PlacedProbe>,
    /// The grid with the most cells.
    pub grid: Option<ProbeGrid>,
}

/// A [`Probe`] in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedProbe {
    /// The capture point.
    pub site: ProbeSite,
    /// The transform from the cube -1..1 to the box of influence and parallax correction.
    pub volume: Option<Affine3A>,
    /// See [`Probe::blend`].
    pub blend: f32,
}

/// A capture point: one probe, or one cell of the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeSite {
    /// The position in world space.
    pub position: Vec3,
    /// An environment map that replaces the capture.
    pub image: Option<Handle<Panorama>>,
}

impl ProbeLayout {
    /// Finds the probes, and adds the invalid ones to `problems`.
    pub fn of(world: &World, assets: &Assets, problems: &mut Vec<Problem>) -> Self {
        // Relative to a moving origin, poses would round differently in each frame.
        let mut poses = Poses::default();
        if world.query::<(Or<&Probe, &ProbeGrid>, &Parent)>().iter().next().is_some() {
            poses.resolve(world, Vec3::ZERO);
        }
        let grid = largest_grid(world, assets, &poses, problems);
        let mut probes = placed_probes(world, assets, &poses, problems);
        let free = (ProbeGrid::MAX_PROBES - grid.as_ref().map_or(0, ProbeGrid::cells)) as usize;
        let too_many = probes.drain(free.min(probes.len())..);
        problems.extend(too_many.map(|(entity, _)| Problem { entity, fault: Fault::TooManyProbes }));
        Self { probes: probes.into_iter().map(|(_, probe)| probe).collect(), grid }
    }

    /// The number of capture points.
    pub fn len(&self) -> u32 {
        self.probes.len() as u32 + self.grid.as_ref().map_or(0, |grid| grid.cells() as u32)
    }

    /// Whether there are no capture points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A capture point by index: the single probes first, then the grid's cells along x, then y, then z.
    pub fn site(&self, number: u32) -> ProbeSite {
        let (Some(cell), Some(grid)) = (number.checked_sub(self.probes.len() as u32), &self.grid) else {
            return self.probes[number as usize].site;
        };
        let UVec3 { x, y, .. } = grid.counts;
        let cell = UVec3::new(cell % x, cell / x % y, cell / (x * y));
        let image = grid.images.iter().rfind(|(imported, _)| *imported == cell).map(|&(_, image)| image);
        ProbeSite { position: grid.origin + grid.spacing * cell.as_vec3(), image }
    }

    /// The number of capture points in a row from `first` that fit into a sphere of `radius`, and have no image.
    pub fn run_within(&self, first: u32, radius: f32) -> u32 {
        let sites =
            (first..self.len()).map(|number| self.site(number)).take_while(|site| site.image.is_none());
        let diagonals = sites.scan((Vec3::MAX, Vec3::MIN), |(min, max), site| {
            (*min, *max) = (min.min(site.position), max.max(site.position));
            Some(min.distance(*max))
        });
        diagonals.take_while(|&diagonal| diagonal <= 2.0 * radius).count() as u32
    }

    /// The position of every capture point.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        (0..self.len()).map(|number| self.site(number).position)
    }
}

fn largest_grid(
    world: &World,
    assets: &Assets,
    poses: &Poses,
    problems: &mut Vec<Problem>,
) -> Option<ProbeGrid> {
    let mut grids = Vec::new();
    for (entity, grid) in &mut world.query::<(Entity, &ProbeGrid)>() {
        match grid.check(assets) {
            _ if poses.is_hidden(found(world, entity)) => {}
            Ok(()) => grids.push((entity, grid.clone())),
            Err(fault) => problems.push(Problem { entity, fault }),
        }
    }
    grids.sort_by_key(|(_, grid)| {
        (grid.cells(), bits(grid.origin), bits(grid.spacing), grid.counts.to_array())
    });
    let (_, largest) = grids.pop()?;
    problems.extend(grids.into_iter().map(|(entity, _)| Problem { entity, fault: Fault::SecondGrid }));
    Some(largest)
}

/// The valid probes, sorted by content.
fn placed_probes(
    world: &World,
    assets: &Assets,
    poses: &Poses,
    problems: &mut Vec<Problem>,
) -> Vec<(Entity, PlacedProbe)> {
    let mut probes = Vec::new();
    for (entity, probe) in &mut world.query::<(Entity, &Probe)>() {
        match probe.place(found(world, entity), poses, assets) {
            Ok(placed) => probes.extend(placed.map(|placed| (entity, placed))),
            Err(fault) => problems.push(Problem { entity, fault }),
        }
    }
    probes.sort_by_key(|&(_, PlacedProbe { site, volume, blend })| {
        let volume = volume.map(|volume| volume.to_cols_array().map(f32::to_bits));
        (bits(site.position), volume, blend.to_bits(), site.image.map(Handle::slot))
    });
    probes
}

fn found(world: &World, entity: Entity) -> EntityRef<'_> {
    world.entity(entity).expect("a query has just found it")
}

impl Probe {
    /// The probe in world space, or `None` if it is hidden.
    fn place(
        &self,
        entity: EntityRef<'_>,
        poses: &Poses,
        assets: &Assets,
    ) -> Result<Option<PlacedProbe>, Fault> {
        let placed = poses.place(entity)?;
        let site = ProbeSite { position: placed.pose.transform_point3(self.offset), image: self.image };
        let volume = self.half_extents.map(|half_extents| placed.pose * Affine3A::from_scale(half_extents));
        match () {
            () if placed.is_hidden() => Ok(None),
            () if !(site.position + self.blend).is_finite() => Err(Fault::NotFinite),
            () if volume.is_some_and(|volume| !volume.matrix3.determinant().is_normal()) => {
                Err(Fault::FlatBox)
            }
            () if self.image.is_some_and(|image| assets.get(image).is_none()) => Err(Fault::NoSuchPanorama),
            () => Ok(Some(PlacedProbe { site, volume, blend: self.blend })),
        }
    }
}

impl ProbeGrid {
    /// Checks that the grid can be baked.
    pub fn check(&self, assets: &Assets) -> Result<(), Fault> {
        match self.cells() {
            0 => Err(Fault::BadGrid),
            _ if !(self.origin + self.spacing * self.counts.as_vec3()).is_finite()
                || !is_divisor(self.spacing.min_element()) =>
            {
                Err(Fault::BadGrid)
            }
            cells if cells > Self::MAX_PROBES => Err(Fault::TooManyProbes),
            _ if self.images.iter().any(|(cell, _)| cell.cmpge(self.counts).any()) => Err(Fault::NoSuchCell),
            _ if self.images.iter().any(|&(_, image)| assets.get(image).is_none()) => {
                Err(Fault::NoSuchPanorama)
            }
            _ => Ok(()),
        }
    }
}

fn bits(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}
