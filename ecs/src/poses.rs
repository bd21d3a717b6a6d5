//! The first stage of a frame: every entity's place, relative to an origin near the camera.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3A};
use hecs::{Archetype, Entity, EntityRef, World};
use rayon::prelude::*;

use crate::{
    Assets, Fault, Hidden, NoShadow, NotInMirrors, Parent, Transform, WorldTransform, deform::DeformedRows,
};

/// The kinds of view that an entity stays out of, by its own markers or its ancestors'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exclusions {
    /// See [`Hidden`].
    pub hidden: bool,
    /// See [`NoShadow`].
    pub shadows: bool,
    /// See [`NotInMirrors`].
    pub mirrors: bool,
}

impl Exclusions {
    pub(crate) fn of_archetype(archetype: &Archetype) -> Self {
        Self {
            hidden: archetype.has::<Hidden>(),
            shadows: archetype.has::<NoShadow>(),
            mirrors: archetype.has::<NotInMirrors>(),
        }
    }

    fn of(entity: EntityRef<'_>) -> Self {
        Self {
            hidden: entity.has::<Hidden>(),
            shadows: entity.has::<NoShadow>(),
            mirrors: entity.has::<NotInMirrors>(),
        }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self {
            hidden: self.hidden || other.hidden,
            shadows: self.shadows || other.shadows,
            mirrors: self.mirrors || other.mirrors,
        }
    }
}

/// An entity with its hierarchy resolved.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// Relative to [`Poses::origin`].
    pub pose: Affine3A,
    /// The views that it stays out of.
    pub exclusions: Exclusions,
}

impl Placed {
    fn if_finite(self) -> Result<Self, Fault> {
        self.pose.is_finite().then_some(self).ok_or(Fault::NotFinite)
    }
}

/// One row of an archetype with parents.
#[derive(Clone, Copy)]
pub(crate) struct Child {
    /// Local while it waits, and NaN at a fault.
    pub pose: Affine3A,
    exclusions: Exclusions,
    fault: Option<Fault>,
    /// Its parent's row, while it waits for that to be placed.
    awaited: Option<u32>,
}

impl Child {
    #[inline]
    pub(crate) fn placed(&self) -> Result<Placed, Fault> {
        self.fault.map_or(Ok(Placed { pose: self.pose, exclusions: self.exclusions }), Err)
    }

    #[inline(always)]
    fn new(Placed { pose, exclusions }: Placed) -> Self {
        Self { pose, exclusions, fault: None, awaited: None }
    }

    fn at_fault(fault: Fault) -> Self {
        Self { pose: Affine3A::NAN, exclusions: Exclusions::default(), fault: Some(fault), awaited: None }
    }

    /// Places this local pose under a parent that does not wait.
    #[inline(always)]
    fn under(self, parent: &Self) -> Self {
        Self { pose: parent.pose * self.pose, exclusions: self.exclusions.or(parent.exclusions), ..*parent }
    }
}

/// Resolves [`Parent`]s in time linear in the children. Other entities cost nothing.
#[derive(Default)]
pub struct Poses {
    origin: Vec3,
    /// The rows of all archetypes with parents, end to end.
    children: Vec<Child>,
    /// The entity id of each of them.
    ids: Vec<u32>,
    /// Where each archetype's rows start in `children`.
    starts: Vec<usize>,
    /// Where each child is in `children`, by entity id.
    places: Vec<u32>,
    /// For each run of rows, the part in which some still wait.
    unfinished: Vec<Range<usize>>,
    ancestors: Vec<(usize, Child)>,
    deformed: DeformedRows,
}

impl Poses {
    /// The point of the world that all poses and views are relative to.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// Places every child, relative to `origin`.
    pub fn resolve(&mut self, world: &World, origin: Vec3) {
        self.origin = origin;
        self.deformed.clear();
        self.number_rows(world);
        let mut children = std::mem::take(&mut self.children);
        children.resize(self.ids.len(), Child::at_fault(Fault::NoSuchParent));
        self.unfinished.clear();
        for (archetype, &start) in
            world.archetypes().zip(&self.starts).filter(|(found, _)| has_parents(found))
        {
            let (earlier, rows) = children.split_at_mut(start);
            let (parents, transforms) = (archetype.get::<&Parent>(), archetype.get::<&Transform>());
            let brood = Brood {
                world,
                origin,
                numbers: (&self.places, &self.ids),
                earlier,
                parents: parents.as_deref().unwrap_or_default(),
                transforms: transforms.as_deref(),
                exclusions: Exclusions::of_archetype(archetype),
            };
            let size = (archetype.len() as usize).div_ceil(2 * rayon::current_num_threads()).max(LEAST_RUN);
            let runs = rows[..archetype.len() as usize].par_chunks_mut(size).enumerate();
            self.unfinished.par_extend(runs.map(|(run, rows)| brood.place(run * size, rows)));
        }
        self.children = children;
        for run in 0..self.unfinished.len() {
            self.unfinished[run].clone().for_each(|row| self.finish(row));
        }
    }

    /// After [`resolve`](Self::resolve), finds the bounds of meshes with wind, skins or morphs, for a sweep to cull by.
    pub fn deform(&mut self, world: &World, assets: &Assets) {
        let mut deformed = std::mem::take(&mut self.deformed);
        deformed.resolve(world, assets, self);
        self.deformed = deformed;
    }

    /// Where an entity of the resolved world is.
    pub fn place(&self, entity: EntityRef<'_>) -> Result<Placed, Fault> {
        let placed = if is_child(entity) {
            self.children[self.row_of(entity.entity()).ok_or(Fault::NoSuchParent)?].placed()?
        } else if entity.has::<Transform>() || entity.has::<WorldTransform>() {
            place_root(entity, self.origin)
        } else {
            return Err(Fault::NoTransform);
        };
        placed.if_finite()
    }

    /// Like [`place`](Self::place), and quick for a child, as most joints are.
    #[inline]
    pub(crate) fn pose_of(&self, world: &World, entity: Entity) -> Option<Affine3A> {
        match self.row_of(entity).filter(|_| world.contains(entity)) {
            Some(row) => Some(self.children[row].placed().ok()?.pose),
            None => Some(self.place(world.entity(entity).ok()?).ok()?.pose),
        }
    }

    /// Lends `work` a [`place`](Self::place) for the rows of the world's `index`th archetype.
    pub(crate) fn with_rows(
        &self,
        index: usize,
        archetype: &Archetype,
        work: impl FnOnce(&(dyn Fn(usize) -> Result<Placed, Fault> + Sync)),
    ) {
        let (matrices, transforms) = (archetype.get::<&WorldTransform>(), archetype.get::<&Transform>());
        let columns = (self.children(index, archetype), matrices.as_deref(), transforms.as_deref());
        let exclusions = Exclusions::of_archetype(archetype);
        let root = |pose| Placed { pose: relative(pose, self.origin.into()), exclusions };
        work(&|row| match columns {
            (Some(children), ..) => children[row].placed()?.if_finite(),
            (_, Some(matrices), _) => root(matrices[row].0).if_finite(),
            (_, _, Some(transforms)) => root(transforms[row].to_affine()).if_finite(),
            _ => Err(Fault::NoTransform),
        });
    }

    pub(crate) fn deformed(&self) -> &DeformedRows {
        &self.deformed
    }

    /// The rows of the world's `index`th archetype, if it has parents.
    pub(crate) fn children(&self, index: usize, archetype: &Archetype) -> Option<&[Child]> {
        has_parents(archetype).then(|| &self.children[self.starts[index]..][..archetype.len() as usize])
    }

    /// The row of a living entity, if it is a child.
    #[inline]
    fn row_of(&self, entity: Entity) -> Option<usize> {
        row_of((&self.places, &self.ids), entity)
    }

    fn number_rows(&mut self, world: &World) {
        self.starts.clear();
        let mut rows = 0;
        for archetype in world.archetypes() {
            self.starts.push(rows);
            let ids = if has_parents(archetype) { archetype.ids() } else { &[] };
            // Most frames have the rows of the last, and to compare is quicker than to scatter.
            if !self.ids[rows..].starts_with(ids) {
                self.ids.truncate(rows);
                self.ids.extend_from_slice(ids);
                let most = ids.iter().max().map_or(0, |&id| id as usize + 1);
                self.places.resize(self.places.len().max(most), 0);
                (rows as u32..).zip(ids).for_each(|(row, &id)| self.places[id as usize] = row);
            }
            rows += ids.len();
        }
        self.ids.truncate(rows);
    }

    /// Climbs from a row to a finished ancestor, and places all on the way back.
    fn finish(&mut self, mut row: usize) {
        while let local @ Child { awaited: Some(parent), .. } = self.children[row] {
            // Only a cycle finds this before it is overwritten below.
            self.children[row] = Child::at_fault(Fault::ParentCycle);
            self.ancestors.push((row, local));
            row = parent as usize;
        }
        while let Some((child, local)) = self.ancestors.pop() {
            self.children[child] = local.under(&self.children[row]);
            row = child;
        }
    }
}

/// One thread places a run of rows in order, so that each can build on those before it. Few long runs leave few waiting.
const LEAST_RUN: usize = 4096;

/// The children in one archetype.
struct Brood<'a> {
    world: &'a World,
    origin: Vec3,
    numbers: Numbers<'a>,
    /// The rows of all archetypes before it.
    earlier: &'a [Child],
    parents: &'a [Parent],
    transforms: Option<&'a [Transform]>,
    exclusions: Exclusions,
}

impl Brood<'_> {
    /// Places the rows from its `first` whose parents are roots or are placed. Returns a range that holds the others.
    fn place(&self, first: usize, rows: &mut [Child]) -> Range<usize> {
        let start = self.earlier.len() + first;
        let mut waiting = start..start;
        // Siblings tend to be neighbours.
        let mut last_root = (Entity::DANGLING, Child::at_fault(Fault::NoSuchParent));
        for (index, &Parent(parent)) in self.parents[first..][..rows.len()].iter().enumerate() {
            let pose = self.transforms.map_or(Affine3A::IDENTITY, |column| column[first + index].to_affine());
            let local = Child::new(Placed { pose, exclusions: self.exclusions });
            rows[index] = if parent == last_root.0 {
                local.under(&last_root.1)
            } else if let Some(row) = row_of(self.numbers, parent).filter(|_| self.world.contains(parent)) {
                match self.earlier.get(row).or_else(|| rows[..index].get(row.wrapping_sub(start))) {
                    Some(placed @ Child { awaited: None, .. }) => local.under(placed),
                    _ => {
                        waiting.start = if waiting.is_empty() { start + index } else { waiting.start };
                        waiting.end = start + index + 1;
                        Child { awaited: Some(row as u32), ..local }
                    }
                }
            } else {
                let root = self.world.entity(parent).map(|root| Child::new(place_root(root, self.origin)));
                last_root = (parent, root.unwrap_or(Child::at_fault(Fault::NoSuchParent)));
                local.under(&last_root.1)
            };
        }
        waiting
    }
}

/// [`Poses::places`] and [`Poses::ids`].
type Numbers<'a> = (&'a [u32], &'a [u32]);

#[inline]
fn row_of((places, ids): Numbers<'_>, entity: Entity) -> Option<usize> {
    let row = *places.get(entity.id() as usize)? as usize;
    // A place is left behind when its entity loses its parent.
    (ids.get(row) == Some(&entity.id())).then_some(row)
}

fn has_parents(archetype: &Archetype) -> bool {
    archetype.has::<Parent>() && !archetype.has::<WorldTransform>()
}

fn is_child(entity: EntityRef<'_>) -> bool {
    entity.has::<Parent>() && !entity.has::<WorldTransform>()
}

/// A root with no pose is a plain group.
fn place_root(entity: EntityRef<'_>, origin: Vec3) -> Placed {
    let given = entity.get::<&WorldTransform>().map(|world| world.0);
    let pose = given.or_else(|| Some(entity.get::<&Transform>()?.to_affine())).unwrap_or_default();
    Placed { pose: relative(pose, origin.into()), exclusions: Exclusions::of(entity) }
}

#[inline(always)]
pub(crate) fn relative(pose: Affine3A, origin: Vec3A) -> Affine3A {
    Affine3A { translation: pose.translation - origin, ..pose }
}
