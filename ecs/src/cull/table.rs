//! The sweep of one archetype's rows: spheres for all, boxes for the few in doubt, records for those seen.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Affine3A, Vec3, Vec3A};
use hecs::Archetype;

use super::{
    Job, Kind, Stage,
    block::{BLOCK, LANES, RowList, RowSet, Sightings},
    kind::pose_for,
    pose_column::PoseRow,
    prefetch,
    spheres::SphereBlock,
    watch::Watch,
};
use crate::{Aabb, Exclusions, Fault, Transform, WorldTransform};

/// The poses that are asked for ahead of the row in hand: at least this many, and at most two blocks.
const LEAST_AHEAD: usize = 64;

/// The columns of one archetype.
struct Table<'a, K: Kind, P> {
    stage: &'a Stage<'a>,
    watch: &'a Watch,
    poses: &'a [P],
    components: &'a [K],
    columns: K::Columns<'a>,
    exclusions: Exclusions,
    ids: &'a [u32],
    origin: Vec3A,
}

impl<K: Kind> Job<K> {
    /// Sweeps some rows of the world's `index`th archetype.
    pub(super) fn sweep(&mut self, stage: &Stage<'_>, watch: &Watch, index: usize, rows: Range<usize>) {
        let Some(archetype) = stage.world.archetypes().nth(index) else { return };
        if K::IS_MESH
            && let Some(deformed) = stage.poses.deformed().of(index)
        {
            self.sweep_with(stage, watch, archetype, deformed, rows);
        } else if let Some(children) = stage.poses.children(index, archetype) {
            self.sweep_with(stage, watch, archetype, children, rows);
        } else if let Some(matrices) = archetype.get::<&WorldTransform>() {
            self.sweep_with(stage, watch, archetype, &matrices, rows);
        } else if let Some(transforms) = archetype.get::<&Transform>() {
            self.sweep_with(stage, watch, archetype, &transforms, rows);
        } else {
            archetype.ids()[rows].iter().for_each(|&id| self.report(stage.world, id, Fault::NoTransform));
        }
    }

    fn sweep_with<P: PoseRow>(
        &mut self,
        stage: &Stage<'_>,
        watch: &Watch,
        archetype: &Archetype,
        poses: &[P],
        rows: Range<usize>,
    ) {
        let Some(components) = archetype.get::<&K>() else { return };
        let table = Table {
            stage,
            watch,
            poses,
            components: &components,
            columns: K::columns(stage.world, archetype),
            exclusions: Exclusions::of_archetype(archetype),
            ids: archetype.ids(),
            origin: stage.poses.origin().into(),
        };
        let mut sightings = std::mem::take(&mut self.sightings);
        dispatch!(Level::new(), simd => table.sweep(simd, rows, &mut sightings, self));
        self.sightings = sightings;
    }
}

impl<K: Kind, P: PoseRow> Table<'_, K, P> {
    /// Whether only the components that are seen are asked for. Then a block's records wait for
    /// the tests of the next, while those are on their way.
    const LARGE: bool = size_of::<K>() > size_of::<u64>();

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, rows: Range<usize>, sightings: &mut [Sightings; 2], job: &mut Job<K>) {
        let [mut current, mut waiting] = sightings.each_mut();
        let (mut spheres, mut list) = (SphereBlock::new(simd), RowList::default());
        waiting.clear(rows.start);
        for first in (rows.start..rows.end + BLOCK * usize::from(Self::LARGE)).step_by(BLOCK) {
            let block = first.min(rows.end)..rows.end.min(first + BLOCK);
            job.ahead.aim(self.poses, block.start..rows.end.min(first + 2 * BLOCK));
            self.place_spheres(simd, block.clone(), &mut spheres, job);
            self.find(simd, block, &spheres, current, &mut list, job);
            if Self::LARGE {
                current.rows.iter().for_each(|row| prefetch::row(self.components, first + row));
                (current, waiting) = (waiting, current);
            }
            if !current.any.is_empty() {
                self.extract(simd, current, job);
            }
        }
    }

    #[inline(always)]
    fn place_spheres<S: Simd>(
        &self,
        simd: S,
        block: Range<usize>,
        spheres: &mut SphereBlock<S>,
        job: &mut Job<K>,
    ) {
        let (components, assets) = (&self.components[block.clone()], self.stage.assets);
        let common = if P::BOUNDED { None } else { K::common_bounds(components, assets) };
        spheres.len = block.len().div_ceil(LANES);
        spheres.centered = P::BOUNDED || common.is_some_and(|bounds| bounds.holds(Vec3::ZERO));
        let reach = if P::BOUNDED { Some(1.0) } else { common.map(|bounds| bounds.reach()) };

        let ((whole, rest), mut ahead) = (self.poses[block.clone()].as_chunks::<LANES>(), job.ahead);
        for (vector, (spheres, poses)) in spheres.vectors.iter_mut().zip(whole).enumerate() {
            let row = block.start + vector * LANES;
            ahead.reach(self.poses, row + LEAST_AHEAD);
            K::prefetch(&self.columns, row + BLOCK / 2, LANES);
            if !Self::LARGE {
                prefetch::rows(self.components, row + BLOCK, LANES);
            }
            *spheres = P::spheres(simd, |lane| &poses[lane], self.origin);
        }
        if !rest.is_empty() {
            spheres.vectors[whole.len()] = P::spheres(simd, |lane| padded(rest, lane), self.origin);
        }
        job.ahead = ahead;

        if let Some(reach) = reach {
            for spheres in &mut spheres.vectors[..spheres.len] {
                *spheres = spheres.reaching::<K>([reach; LANES]);
            }
            return;
        }
        for (spheres, components) in spheres.vectors.iter_mut().zip(components.chunks(LANES)) {
            *spheres = spheres.reaching::<K>(match components.first_chunk::<LANES>() {
                Some(components) => K::reaches(components.each_ref(), assets),
                None => K::reaches(std::array::from_fn(|lane| padded(components, lane)), assets),
            });
        }
    }

    /// Which views see which rows of a block.
    #[inline(always)]
    fn find<S: Simd>(
        &self,
        simd: S,
        block: Range<usize>,
        spheres: &SphereBlock<S>,
        sightings: &mut Sightings,
        list: &mut RowList,
        job: &mut Job<K>,
    ) {
        let all = RowSet::first(block.len());
        sightings.clear(block.start);
        for flock in &self.watch.flocks {
            let near = flock.vectors_near(&spheres.vectors[..spheres.len]);
            for index in if near == 0 { 0..0 } else { flock.views.clone() } {
                let view = &self.stage.views[index];
                if view.excludes::<K>(self.exclusions).is_some() {
                    continue;
                }
                let (outside, sure) = spheres.overlap(near, &view.frustum, &mut job.ahead);
                let touching = all.with(outside, |all, outside| all & !outside);
                if !touching.is_empty() {
                    sightings.add(index, self.settle(simd, index, block.start, (touching, sure), list, job));
                }
            }
        }
        sightings.close(simd);
    }

    /// Of the rows whose spheres touch a view, those whose boxes do. It reports those that have no box.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        view: usize,
        first: usize,
        (mut touching, sure): (RowSet, RowSet),
        list: &mut RowList,
        job: &mut Job<K>,
    ) -> RowSet {
        let (view, sides) = (&self.stage.views[view], &self.watch.sides[view]);
        if P::INHERITS {
            for row in list.of(simd, touching).iter() {
                touching.remove_if(row, view.excludes::<K>(self.poses[first + row].inherited()).is_some());
            }
        }
        for row in list.of(simd, touching.with(sure, |touching, sure| touching & !sure)).iter() {
            job.ahead.drip(4);
            let outside = match self.bounds(first + row) {
                Ok((pose, bounds)) => !sides.touch(simd, &bounds, &pose),
                Err(fault) => {
                    job.report(self.stage.world, self.ids[first + row], fault);
                    true
                }
            };
            touching.remove_if(row, outside);
        }
        touching
    }

    /// Makes a record of each row of a block that some view sees, and lists it for those views.
    #[inline(always)]
    fn extract<S: Simd>(&self, simd: S, sightings: &mut Sightings, job: &mut Job<K>) {
        let (first, problems) = (sightings.first, job.problems.len());
        for picks in sightings.rows.vectors(first) {
            job.prefetch();
            let lanes = P::lanes(simd, picks.of(self.poses), self.origin);
            job.ahead.drip(8);
            let (columns, doubtful) = ((self.components, &self.columns), lanes.doubtful());
            if doubtful == 0 && K::extract_lanes(job, columns, picks, &lanes, self.stage.assets).is_some() {
                continue;
            }
            let pose = lanes.affines();
            for (lane, row) in picks.rows().enumerate() {
                job.ahead.drip(4);
                if let Err(fault) = self.make_record(row, pose(lane), doubtful >> lane & 1 == 1, job) {
                    job.report(self.stage.world, self.ids[row], fault);
                    sightings.any.remove_if(row - first, true);
                }
            }
        }
        if job.problems.len() > problems {
            sightings.close(simd);
        }
        if let Some(ids) = &mut job.ids {
            ids.extend(sightings.rows.iter().map(|row| self.ids[first + row]));
        }
        job.list(simd, sightings);
    }

    #[inline(always)]
    fn make_record(&self, row: usize, pose: Affine3A, doubtful: bool, job: &mut Job<K>) -> Result<(), Fault> {
        if doubtful {
            self.check(row)?;
        }
        let (record, key) =
            self.components[row].extract(&pose_for::<K>(pose), &self.columns, row, self.stage.assets)?;
        let batch = job.batch(key);
        job.push(record, batch);
        Ok(())
    }

    #[cold]
    fn check(&self, row: usize) -> Result<(), Fault> {
        self.place(row).map(drop)
    }

    /// A box that holds a row, and the pose of that box.
    #[inline(always)]
    fn bounds(&self, row: usize) -> Result<(Affine3A, Aabb), Fault> {
        match self.poses[row].bounds() {
            Some(bounds) => Ok((Affine3A::IDENTITY, bounds)),
            None => self.place(row),
        }
    }

    #[inline(always)]
    fn place(&self, row: usize) -> Result<(Affine3A, Aabb), Fault> {
        let pose = self.poses[row].pose(self.origin)?;
        // One test in place of four, since a sum is finite only if its terms are.
        match (pose.x_axis + pose.y_axis + pose.z_axis + pose.translation).is_finite() {
            true => Ok((pose_for::<K>(pose), self.components[row].local_bounds(self.stage.assets)?)),
            false => Err(Fault::NotFinite),
        }
    }
}

/// Fills the lanes past the end with the last row.
#[inline(always)]
fn padded<T>(rows: &[T], lane: usize) -> &T {
    &rows[lane.min(rows.len() - 1)]
}
