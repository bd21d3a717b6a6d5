//! Finds the visible meshes that have moved, by comparing their records with a table of poses by entity.
//!
//! A mesh at rest costs one parallel read of that table. Only the others are written, on one thread.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{Affine3A, Vec3, Vec4};
use hecs::Entity;
use rayon::prelude::*;

use crate::{
    archetypes::entity_of,
    assets::{Handle, Mesh},
    components::Instances,
    culling::{CullContext, RecordPage, VisibleSet},
    geometry::Pose,
    records::MeshRecord,
};

/// Moving the origin rounds a position by less than this fraction of its distance.
const ROUNDING: f32 = 2e-6;

/// The previous records of the visible meshes that have moved, or that are deformed.
#[derive(Default)]
pub struct MovedMeshes {
    /// Their poses are relative to this frame's origin, and their deformations follow this frame's in
    /// [`Deformations`](crate::extraction::Deformations).
    pub previous_records: Vec<MeshRecord>,
    /// For each mesh record up to the last that moved: 1 + its index in `previous_records`, or 0.
    pub previous_numbers: Vec<u32>,
}

impl MovedMeshes {
    /// Whether the mesh record with this number has a previous one.
    #[inline]
    pub fn contains(&self, record: u32) -> bool {
        self.previous_numbers.get(record as usize).is_some_and(|&number| number > 0)
    }

    /// Moves the last of the records, which are copies, as far as their originals have moved.
    pub(crate) fn follow(&mut self, meshes: &VisibleSet<Handle<Mesh>>, originals: &[u32]) {
        let first = meshes.record_count() - originals.len();
        for (copy, &original) in (first..).zip(originals) {
            if self.contains(original) {
                let before = self.previous_records[self.previous_numbers[original as usize] as usize - 1];
                let now = *meshes.record(copy as u32);
                let [from, to] = [now, before].map(|record| Affine3A::from(record.pose).translation);
                self.push(copy, MeshRecord { pose: now.pose.translated((to - from).into()), ..before });
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.previous_records.clear();
        self.previous_numbers.clear();
    }

    /// Records must come in order.
    pub(super) fn push(&mut self, record: usize, previous: MeshRecord) {
        self.previous_records.push(previous);
        self.previous_numbers.resize(record, 0);
        self.previous_numbers.push(self.previous_records.len() as u32);
    }
}

#[derive(Default)]
pub(super) struct MeshHistory {
    /// Counts frames. A cut skips one, which outdates every entry.
    frame: u32,
    /// By entity id.
    entries: Vec<Entry>,
    /// By entity id: the last frame that saw it.
    last_seen: Vec<AtomicU32>,
    /// For each page of records, the rows that are new, moved or deformed.
    changed: Vec<Vec<usize>>,
    /// Each entity with [`Instances`], by id.
    sets: Vec<Entry>,
    last_sets: Vec<Entry>,
}

/// An entity's pose when it last changed.
#[derive(Clone, Copy)]
struct Entry {
    pose: Pose,
    origin: Vec3,
    deformation: u32,
    entity: Entity,
}

impl Entry {
    const NONE: Self = Self { pose: Pose::NAN, origin: Vec3::ZERO, deformation: 0, entity: Entity::DANGLING };

    #[inline]
    fn pose_from(&self, origin: Vec3) -> Pose {
        self.pose.translated(self.origin - origin)
    }

    #[inline]
    fn is_at(&self, Pose([x, y, z]): Pose, origin: Vec3) -> bool {
        let Pose([old_x, old_y, old_z]) = self.pose_from(origin);
        let tolerance = Vec4::W * ROUNDING * (x.w.abs() + y.w.abs() + z.w.abs());
        ((x - old_x).abs() + (y - old_y).abs() + (z - old_z).abs()).cmple(tolerance).all()
    }
}

impl MeshHistory {
    /// Fills `moved`, and remembers this frame's poses. The last frame's deformations will follow this
    /// frame's `deformations`.
    pub fn advance(
        &mut self,
        context: &CullContext<'_>,
        meshes: &VisibleSet<Handle<Mesh>>,
        continues: bool,
        deformations: usize,
        moved: &mut MovedMeshes,
    ) {
        let (origin, last_frame) = (context.poses.origin(), self.frame.wrapping_add(u32::from(!continues)));
        self.frame = last_frame.wrapping_add(1);
        self.find_changed(meshes, origin, last_frame);
        for (index, rows) in self.changed.iter().enumerate().take(meshes.entity_pages().len()) {
            let page = meshes.page(index);
            for &row in rows {
                let (record, id) = (page.records[row], page.entity_ids[row] as usize);
                if id >= self.entries.len() {
                    self.entries.resize(id + 1, Entry::NONE);
                    self.last_seen.resize_with(id + 1, AtomicU32::default);
                }
                let (MeshRecord { pose, deformation, .. }, entity) =
                    (record, entity_of(context.world, id as u32));
                let last =
                    std::mem::replace(&mut self.entries[id], Entry { pose, origin, deformation, entity });
                let seen = std::mem::replace(self.last_seen[id].get_mut(), self.frame);
                if seen == last_frame && last.entity == entity && (last.deformation > 0) == (deformation > 0)
                {
                    let deformation =
                        if deformation > 0 { deformations as u32 + last.deformation } else { 0 };
                    let previous = MeshRecord { pose: last.pose_from(origin), deformation, ..record };
                    moved.push(page.first + row, previous);
                }
            }
        }
        self.advance_sets(context, meshes, continues, moved);
    }

    fn find_changed(&mut self, meshes: &VisibleSet<Handle<Mesh>>, origin: Vec3, last_frame: u32) {
        let Self { frame, entries, last_seen, changed, .. } = self;
        changed.resize_with(changed.len().max(meshes.entity_pages().len()), Vec::new);
        meshes.entity_pages().into_par_iter().zip(changed).for_each(|(index, changed)| {
            let RecordPage { records, entity_ids, .. } = meshes.page(index);
            changed.clear();
            for (row, (record, &id)) in records.iter().zip(entity_ids).enumerate() {
                let rests = |entry: &Entry| {
                    record.deformation | entry.deformation == 0 && entry.is_at(record.pose, origin)
                };
                match last_seen.get(id as usize) {
                    Some(seen) if seen.load(Relaxed) == last_frame && rests(&entries[id as usize]) => {
                        seen.store(*frame, Relaxed);
                    }
                    _ => changed.push(row),
                }
            }
        });
    }

    /// The members of [`Instances`] move as their entity does.
    fn advance_sets(
        &mut self,
        context: &CullContext<'_>,
        meshes: &VisibleSet<Handle<Mesh>>,
        continues: bool,
        moved: &mut MovedMeshes,
    ) {
        let (CullContext { world, poses, .. }, origin) = (*context, context.poses.origin());
        std::mem::swap(&mut self.sets, &mut self.last_sets);
        self.sets.clear();
        self.sets.extend(world.query::<Entity>().with::<&Instances>().iter().filter_map(|entity| {
            let pose = Pose::from(&poses.hierarchy.pose_of(world, entity)?);
            Some(Entry { pose, origin, deformation: 0, entity })
        }));
        self.sets.sort_unstable_by_key(|set| set.entity.id());

        let find =
            |sets: &[Entry], id| Some(sets[sets.binary_search_by_key(&id, |set| set.entity.id()).ok()?]);
        let previous_from_current = |id: u32| {
            let (last, now) = (find(&self.last_sets, id)?, find(&self.sets, id)?);
            let step = || Affine3A::from(last.pose_from(origin)) * Affine3A::from(now.pose).inverse();
            (last.entity == now.entity && !last.is_at(now.pose, origin))
                .then(step)
                .filter(Affine3A::is_finite)
        };
        if !continues || self.sets.iter().all(|set| previous_from_current(set.entity.id()).is_none()) {
            return;
        }
        for page in meshes.instance_pages().map(|index| meshes.page(index)) {
            let mut rows = 0..0;
            for run in page.entity_ids.chunk_by(u32::eq) {
                rows = rows.end..rows.end + run.len();
                let Some(step) = previous_from_current(run[0]) else { continue };
                for row in rows.clone() {
                    let pose = Pose::from(&(step * Affine3A::from(page.records[row].pose)));
                    moved.push(page.first + row, MeshRecord { pose, ..page.records[row] });
                }
            }
        }
    }
}
