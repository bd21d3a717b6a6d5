//! The part of the sweep of meshes that is for [`Instances`].
//!
//! One thread walks the trees down to their blocks. Those that some view touches are then shared out
//! evenly, wherever in the trees they lie.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch, prelude::*};
use glam::Affine3A;
use hecs::{Archetype, Entity};

use super::{
    Instances, Set,
    tree::{Planes, Tree},
};
use crate::{
    Fault, Handle, Hidden, Kind, Mesh, MeshRecord, Mirror, Pose, Problem, Side, Stage, Verdict, View,
    cull::{
        Job, Look, Sides,
        block::{BLOCK, LANES, RowList, RowSet, Sightings, bits},
        prefetch::{self, Trickle},
    },
    deform::Deformers,
    rows::entity_of,
};

type Meshes = Handle<Mesh>;

/// The blocks of instances that a frame's views touch.
#[derive(Default)]
pub(crate) struct Patches {
    placements: Vec<Placement>,
    lookouts: Vec<Lookout>,
    /// Sorted, so that those to one block are neighbours.
    visits: Vec<Visit>,
    /// Each block's part of `visits`.
    patches: Vec<Range<usize>>,
    pub problems: Vec<Problem>,
}

/// A set on an entity that some view touches.
struct Placement {
    set: Arc<Set>,
    tree: Arc<Tree>,
    id: u32,
    /// With the entity's own pose, and what its components give all its instances.
    record: MeshRecord,
    pose: Affine3A,
    /// All its assets are sound.
    complete: bool,
}

/// A view of a placement.
struct Lookout {
    view: usize,
    planes: Planes,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    placement: u32,
    block: u32,
    lookout: u32,
    wholly: bool,
}

impl Patches {
    /// Returns how many there are.
    pub fn find(&mut self, stage: &Stage<'_>) -> usize {
        self.release();
        self.lookouts.clear();
        self.visits.clear();
        self.patches.clear();
        self.problems.clear();
        for archetype in stage.world.archetypes().filter(|archetype| archetype.has::<Instances>()) {
            if !archetype.has::<Hidden>() {
                self.add_archetype(stage, archetype);
            }
        }
        for same in self.visits.chunk_by(|a, b| (a.placement, a.block) == (b.placement, b.block)) {
            let start = self.patches.last().map_or(0, |last| last.end);
            self.patches.push(start..start + same.len());
        }
        self.patches.len()
    }

    /// Lets go of the sets, so that a despawned one is freed.
    pub fn release(&mut self) {
        self.placements.clear();
    }

    /// Makes the records and the lists of some of them.
    pub fn sweep(&self, stage: &Stage<'_>, sides: &[Sides], share: Range<usize>, job: &mut Job<Meshes>) {
        let mut sightings = std::mem::take(&mut job.sightings[0]);
        let mut last = None;
        dispatch!(Level::new(), simd => for (number, patch) in share.clone().zip(&self.patches[share]) {
            self.prefetch(number + 1);
            let visits = &self.visits[patch.clone()];
            let (placement, block) = (&self.placements[visits[0].placement as usize], visits[0].block as usize);
            if last.replace(visits[0].placement) != Some(visits[0].placement) {
                job.batch_of_look.clear();
                job.batch_of_look.resize(placement.set.looks.len(), None);
            }
            sightings.clear(block * BLOCK);
            for visit in visits {
                let Lookout { view, planes } = &self.lookouts[visit.lookout as usize];
                sightings.add(*view, match visit.wholly {
                    true => RowSet::first(placement.set.poses.len() - block * BLOCK),
                    false => placement.seen(simd, block, planes, &sides[*view]),
                });
            }
            placement.extract(simd, stage, &mut sightings, job);
        });
        job.sightings[0] = sightings;
    }

    /// Asks for what is read first of a patch, which may not exist.
    #[inline(always)]
    fn prefetch(&self, patch: usize) {
        let Some(visit) = self.patches.get(patch).map(|patch| self.visits[patch.start]) else { return };
        let (Placement { set, tree, .. }, block) =
            (&self.placements[visit.placement as usize], visit.block as usize);
        prefetch::rows(&set.look_of_pose, block * BLOCK, BLOCK);
        prefetch::rows(&tree.levels[1], block, usize::from(!visit.wholly));
    }

    fn add_archetype(&mut self, stage: &Stage<'_>, archetype: &Archetype) {
        let Some(sets) = archetype.get::<&Instances>() else { return };
        let columns = Meshes::columns(stage.world, archetype);
        let misused =
            (Deformers::any_in(archetype) || archetype.has::<Mirror>()) && !archetype.has::<Meshes>();
        for (row, (Instances(set), &id)) in sets.iter().zip(archetype.ids()).enumerate() {
            let entity = entity_of(stage.world, id);
            let added = columns
                .check(row)
                .and_then(|()| self.add(stage, entity, set, |pose| columns.record(pose, row)));
            let fault = added.err().or(misused.then_some(Fault::PlainInstances));
            self.problems.extend(fault.map(|fault| Problem { entity, fault }));
        }
    }

    /// The other instances of a set with a faulty asset are added all the same.
    fn add(
        &mut self,
        stage: &Stage<'_>,
        entity: Entity,
        set: &Arc<Set>,
        record: impl Fn(Pose) -> MeshRecord,
    ) -> Result<(), Fault> {
        let placed = stage.poses.place(stage.world.entity(entity).map_err(|_| Fault::NoTransform)?)?;
        if placed.exclusions.hidden {
            return Ok(());
        }
        let (pose, tree, first_visit) = (placed.pose, set.tree(stage.assets), self.visits.len());
        if let Some(bounds) = tree.bounds {
            let around = bounds.transformed(&pose);
            if !(around.max - around.min).is_finite() {
                return Err(Fault::NotFinite);
            }
            for (index, view) in stage.views.iter().enumerate() {
                if view.excludes::<Meshes>(placed.exclusions).is_none() {
                    let planes = Planes::new(&view.frustum, &pose, bounds);
                    self.look(&tree, Lookout { view: index, planes });
                }
            }
        }
        let sound = set.looks.iter().try_for_each(|look| look.key(stage.assets).map(drop));
        if self.visits.len() > first_visit {
            self.visits[first_visit..].sort_unstable();
            let (set, id, record, complete) =
                (set.clone(), entity.id(), record((&pose).into()), sound.is_ok());
            self.placements.push(Placement { set, tree, id, record, pose, complete });
        }
        sound
    }

    /// Keeps a lookout only if it sees something.
    fn look(&mut self, tree: &Tree, lookout: Lookout) {
        let visits = self.visits.len();
        self.lookouts.push(lookout);
        self.descend(tree, tree.levels.len() - 1, 0);
        self.lookouts.pop_if(|_| self.visits.len() == visits);
    }

    /// Visits the blocks under a node, for the last lookout and the next placement.
    fn descend(&mut self, tree: &Tree, level: usize, node: usize) {
        let (placement, lookout) = (self.placements.len() as u32, self.lookouts.len() as u32 - 1);
        let planes = &self.lookouts[lookout as usize].planes;
        let (touching, inside) =
            dispatch!(Level::new(), simd => tree.levels[level][node].overlap(simd, planes));
        for lane in bits(touching) {
            let (child, wholly) = (node * LANES + lane, inside >> lane & 1 == 1);
            match level {
                Tree::OF_BLOCKS => {
                    self.visits.push(Visit { placement, block: child as u32, lookout, wholly })
                }
                _ => self.descend(tree, level - 1, child),
            }
        }
    }
}

impl Placement {
    /// The instances of a block that a view sees. As with entities, those in doubt get an exact test.
    #[inline(always)]
    fn seen<S: Simd>(&self, simd: S, block: usize, planes: &Planes, sides: &Sides) -> RowSet {
        let (set, tree, first) = (&*self.set, &*self.tree, block * BLOCK);
        let [mut seen, mut doubtful] = [[0; LANES]; 2];
        let (touching, inside) = tree.levels[1][block].overlap(simd, planes);
        bits(touching & !inside).for_each(|leaf| prefetch::row(&tree.levels[0], block * LANES + leaf));
        for (leaf, seen) in seen.iter_mut().enumerate() {
            *seen = u16::MAX * (inside >> leaf & 1) as u16;
        }
        for leaf in bits(touching & !inside) {
            let (touching, inside) = tree.levels[0][block * LANES + leaf].overlap(simd, planes);
            prefetch::rows(&set.poses, first + leaf * LANES, LANES);
            (seen[leaf], doubtful[leaf]) = (touching as u16, (touching & !inside) as u16);
        }
        let mut seen = RowSet::of_lanes(seen);
        for row in RowList::default().of(simd, RowSet::of_lanes(doubtful)).iter() {
            let pose = self.pose * Affine3A::from(set.poses[first + row]);
            let bounds = tree.look_bounds[set.look_of_pose[first + row] as usize];
            seen.remove_if(row, !bounds.is_some_and(|bounds| sides.touch(simd, &bounds, &pose)));
        }
        seen.with(RowSet::first(set.poses.len() - first), |seen, rows| seen & rows)
    }

    #[inline(always)]
    fn extract<S: Simd>(&self, simd: S, stage: &Stage<'_>, sightings: &mut Sightings, job: &mut Job<Meshes>) {
        let first = sightings.first;
        let (poses, looks, whole) = (&self.set.poses[first..], &self.set.look_of_pose[first..], self.record);
        sightings.close(simd);
        if !self.complete {
            for row in sightings.rows.iter() {
                sightings.any.remove_if(row, self.set.looks[looks[row] as usize].key(stage.assets).is_err());
            }
            sightings.close(simd);
        }
        let mut batches = std::mem::take(&mut job.batch_of_record);
        batches.extend(sightings.rows.iter().map(|row| {
            prefetch::rows(poses, row, 1);
            let look = looks[row] as usize;
            job.batch_of_look[look].unwrap_or_else(|| self.add_batch(stage, look, job))
        }));
        job.batch_of_record = batches;
        let mut ahead = Trickle::default();
        ahead.aim(&job.records, job.records.len() + 2 * LANES..job.records.len() + 2 * BLOCK);
        job.records.extend(sightings.rows.iter().map(move |row| {
            ahead.drip(1);
            MeshRecord { pose: whole.pose * poses[row], ..whole }
        }));
        if let Some(ids) = &mut job.ids {
            ids.extend(sightings.rows.iter().map(|_| self.id));
        }
        job.list(simd, sightings);
    }

    #[cold]
    fn add_batch(&self, stage: &Stage<'_>, number: usize, job: &mut Job<Meshes>) -> u32 {
        let look = self.set.looks[number];
        let look = Look { flipped: look.flipped != (self.pose.matrix3.determinant() < 0.0), ..look };
        let batch = job.batch(look.key(stage.assets).expect("instances with a faulty asset were left out"));
        *job.batch_of_look[number].insert(batch)
    }
}

/// Judges an entity's set: drawn if any instance is, or else outside the plane that has most of them beyond it.
pub(crate) fn verdict(stage: &Stage<'_>, view: &View, entity: Entity) -> Option<Verdict> {
    let found = stage.world.entity(entity).ok()?;
    let set = found.get::<&Instances>().filter(|set| set.iter().len() > 0)?;
    let judge = || {
        let placed = stage.poses.place(found)?;
        if let Some(verdict) = view.excludes::<Meshes>(placed.exclusions) {
            return Ok(verdict);
        }
        let mut beyond = [0; 6];
        for (pose, mesh, _) in set.iter() {
            match view.frustum.rejects(&mesh.local_bounds(stage.assets)?, &(placed.pose * pose)) {
                Some(side) => beyond[side as usize] += 1,
                None => return Ok(Verdict::Drawn),
            }
        }
        Ok(Side::ALL
            .into_iter()
            .max_by_key(|&side| beyond[side as usize])
            .map_or(Verdict::Drawn, Verdict::Outside))
    };
    Some(judge().unwrap_or_else(Verdict::Fault))
}
