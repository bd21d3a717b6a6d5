//! The decals that a renderer's rays can meet.

use glam::Affine3A;
use hecs::World;

use crate::{
    assets::{Assets, Handle, Image},
    components::{Decal, Paint, Sticky},
    geometry::{Aabb, CwBvh},
    poses::{Flags, Poses},
    records::{DecalRecord, Kind, PaintRecord},
};

/// A world's decals in world space, with the BVH of their boxes. [`Sticky`] ones are left out.
#[derive(Default)]
pub struct RayDecals {
    /// Its primitives number the multiply decals, and then the deferred ones.
    pub bvh: CwBvh,
    /// Each with its image.
    pub multiplied: Vec<(DecalRecord, Option<Handle<Image>>)>,
    /// From the lowest to the topmost.
    pub deferred: Vec<(PaintRecord, Option<Handle<Image>>)>,
}

impl RayDecals {
    /// Returns whether any decal has changed.
    pub(super) fn update(&mut self, world: &World, assets: &Assets, poses: &Poses) -> bool {
        let multiplied = records::<Decal>(world, assets, poses, |decal| decal.image);
        let mut deferred = records::<Paint>(world, assets, poses, |paint| paint.image);
        deferred.sort_by(|a, b| a.0.rank().cmp(&b.0.rank()));
        let changed = multiplied != self.multiplied || deferred != self.deferred;
        if changed {
            let poses = multiplied.iter().map(|it| it.0.pose).chain(deferred.iter().map(|it| it.0.pose));
            let bvh = CwBvh::of_instances(
                (0..).zip(poses.map(|pose| Aabb::UNIT.transformed(&Affine3A::from(pose)))),
            );
            *self = Self { bvh, multiplied, deferred };
        }
        changed
    }

    /// The decals' images, with repeats.
    pub fn images(&self) -> impl Iterator<Item = Handle<Image>> {
        self.multiplied.iter().map(|it| it.1).chain(self.deferred.iter().map(|it| it.1)).flatten()
    }
}

fn records<K: Kind>(
    world: &World,
    assets: &Assets,
    poses: &Poses,
    image: fn(&K) -> Option<Handle<Image>>,
) -> Vec<(K::Record, Option<Handle<Image>>)> {
    let mut records = Vec::new();
    for (index, archetype) in
        world.archetypes().enumerate().filter(|(_, archetype)| !archetype.has::<Sticky>())
    {
        let Some(decals) = archetype.get::<&K>() else { continue };
        let columns = K::columns(world, archetype);
        poses.hierarchy.with_rows(index, archetype, |place| {
            records.extend(decals.iter().enumerate().filter_map(|(row, decal)| {
                let placed = place(row)
                    .ok()
                    .filter(|it| !it.flags.intersects(Flags::HIDDEN | Flags::NOT_IN_MIRRORS))?;
                Some((decal.extract(&placed.pose, &columns, row, assets).ok()?.0, image(decal)))
            }));
        });
    }
    records
}
