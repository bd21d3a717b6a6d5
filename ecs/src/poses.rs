//! The first stage of a frame: every entity's place, relative to an origin near the camera.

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

    /// Places this local pose under a placed parent.
    fn under(self, parent: Self) -> Self {
        Self { pose: parent.pose * self.pose, exclusions: self.exclusions.or(parent.exclusions) }
    }
}

/// One row of an archetype with parents.
#[derive(Clone, Copy)]
pub(crate) enum Child {
    Done(Result<Placed, Fault>),
    /// Its parent is a child too.
    Waiting {
        local: Placed,
        parent: u32,
    },
}

impl Child {
    #[inline]
    pub(crate) fn placed(&self) -> Result<&Placed, Fault> {
        match self {
            Self::Done(result) => result.as_ref().map_err(|&fault| fault),
            Self::Waiting { .. } => Err(Fault::ParentCycle),
        }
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
    ancestors: Vec<(usize, Placed)>,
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
        self.children.clear();
        self.ids.clear();
        self.starts.clear();
        self.deformed.clear();
        for archetype in world.archetypes() {
            self.starts.push(self.ids.len());
            if has_parents(archetype) {
                self.number_rows(archetype);
            }
        }
        for archetype in world.archetypes().filter(|archetype| has_parents(archetype)) {
            self.add_rows(world, archetype);
        }
        for row in 0..self.children.len() {
            self.finish(row);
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
            *self.children[self.row_of(entity.entity()).ok_or(Fault::NoSuchParent)?].placed()?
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
        let row = *self.places.get(entity.id() as usize)? as usize;
        // A place is left behind when its entity loses its parent.
        (self.ids.get(row) == Some(&entity.id())).then_some(row)
    }

    fn number_rows(&mut self, archetype: &Archetype) {
        for (row, &id) in (self.ids.len() as u32..).zip(archetype.ids()) {
            self.places.resize(self.places.len().max(id as usize + 1), 0);
            self.places[id as usize] = row;
        }
        self.ids.extend_from_slice(archetype.ids());
    }

    /// Places the children of roots, in parallel, and leaves deeper ones waiting.
    fn add_rows(&mut self, world: &World, archetype: &Archetype) {
        let mut children = std::mem::take(&mut self.children);
        let (parents, transforms) = (archetype.get::<&Parent>(), archetype.get::<&Transform>());
        let (parents, transforms) = (parents.as_deref().unwrap_or_default(), transforms.as_deref());
        let (origin, exclusions) = (self.origin, Exclusions::of_archetype(archetype));
        // Siblings tend to be neighbours, so each task remembers the last root that it looked up.
        let place = |last: &mut Option<(Entity, Placed)>, (row, &Parent(parent)): (usize, &Parent)| {
            let pose = transforms.map_or(Affine3A::IDENTITY, |column| column[row].to_affine());
            let local = Placed { pose, exclusions };
            let root = match last.filter(|&(known, _)| known == parent) {
                Some((_, root)) => root,
                None => match world.entity(parent) {
                    Err(_) => return Child::Done(Err(Fault::NoSuchParent)),
                    Ok(_) if self.row_of(parent).is_some() => {
                        return Child::Waiting { local, parent: parent.id() };
                    }
                    Ok(entity) => last.insert((parent, place_root(entity, origin))).1,
                },
            };
            Child::Done(Ok(local.under(root)))
        };
        let rows = parents.par_iter().enumerate().with_min_len(1024);
        children.par_extend(rows.map_init(|| None, place));
        self.children = children;
    }

    /// Climbs from a row to a finished ancestor, and places all on the way back.
    fn finish(&mut self, mut row: usize) {
        while let Child::Waiting { local, parent } = self.children[row] {
            // Only a cycle finds this before it is overwritten below.
            self.children[row] = Child::Done(Err(Fault::ParentCycle));
            self.ancestors.push((row, local));
            row = self.places[parent as usize] as usize;
        }
        while let Some((child, local)) = self.ancestors.pop() {
            let placed = self.children[row].placed().map(|&parent| local.under(parent));
            self.children[child] = Child::Done(placed);
            row = child;
        }
    }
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
