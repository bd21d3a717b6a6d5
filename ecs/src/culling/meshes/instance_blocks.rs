//! Traverses the BVHs of [`Instances`], to find the blocks of 256 instances that each view touches.
//!
//! One thread traverses. The blocks are then shared evenly among jobs, wherever in the BVHs they lie.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch};
use hecs::{Archetype, Entity};

use crate::{
    archetypes::entity_of,
    assets::{Handle, Mesh},
    components::{Hidden, InstanceBounds, InstanceSet, Instances, Mirror},
    culling::{context::CullContext, row_set::BLOCK},
    error::{Fault, Problem},
    geometry::{Bvh, BvhNode, LocalFrustum, Pose},
    poses::Deformers,
    records::{Kind, MeshRecord},
    simd::{GROUP, set_bits},
};

/// The blocks of instances that a frame's views touch.
#[derive(Default)]
pub(crate) struct InstanceBlocks {
    pub(super) sets: Vec<PlacedSet>,
    /// A view's index, and its frustum in the space of one set.
    pub(super) frusta: Vec<(usize, LocalFrustum)>,
    /// Sorted, so that the hits of one block are neighbours.
    hits: Vec<BlockHit>,
    /// Each block's range of `hits`.
    blocks: Vec<Range<usize>>,
    pub problems: Vec<Problem>,
}

/// The [`Instances`] of an entity that some view touches.
pub(super) struct PlacedSet {
    pub instances: Arc<InstanceSet>,
    pub bounds: Arc<InstanceBounds>,
    pub entity_id: u32,
    /// The entity's own pose, with the overrides that its components give all its instances.
    pub record: MeshRecord,
    /// Whether all the meshes and materials are valid.
    pub all_valid: bool,
}

/// A block that a view touches. The numbers index `sets` and `frusta`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlockHit {
    pub set: u32,
    pub block: u32,
    pub frustum: u32,
    pub wholly_inside: bool,
}

/// The instances under one node of a BVH's second level.
pub(crate) const LEAVES_PER_BLOCK: usize = GROUP * GROUP;

/// The BVH level whose children are whole blocks.
const BLOCK_PARENTS: usize = 2;

const _: () = assert!(LEAVES_PER_BLOCK <= BLOCK && BLOCK_PARENTS < Bvh::MIN_LEVELS);

impl InstanceBlocks {
    pub fn find(&mut self, context: &CullContext<'_>) {
        self.release();
        self.frusta.clear();
        self.hits.clear();
        self.blocks.clear();
        self.problems.clear();
        for archetype in context.world.archetypes() {
            if archetype.has::<Instances>() && !archetype.has::<Hidden>() {
                self.add_archetype(context, archetype);
            }
        }
        for hits in self.hits.chunk_by(|a, b| (a.set, a.block) == (b.set, b.block)) {
            let start = self.blocks.last().map_or(0, |last| last.end);
            self.blocks.push(start..start + hits.len());
        }
    }

    /// Drops the references to the sets, so that a despawned set is freed.
    pub fn release(&mut self) {
        self.sets.clear();
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// The hits of the `index`th block, of which there is at least one.
    pub(super) fn hits(&self, index: usize) -> &[BlockHit] {
        &self.hits[self.blocks[index].clone()]
    }

    fn add_archetype(&mut self, context: &CullContext<'_>, archetype: &Archetype) {
        let Some(sets) = archetype.get::<&Instances>() else { return };
        let columns = <Handle<Mesh> as Kind>::columns(context.world, archetype);
        let unsupported =
            (Deformers::any_in(archetype) || archetype.has::<Mirror>()) && !archetype.has::<Handle<Mesh>>();
        for (row, (Instances(set), &id)) in sets.iter().zip(archetype.ids()).enumerate() {
            let entity = entity_of(context.world, id);
            let added = columns
                .check(row)
                .and_then(|()| self.add_set(context, entity, set, |pose| columns.record(pose, row)));
            let fault = added.err().or(unsupported.then_some(Fault::UnsupportedInstances));
            self.problems.extend(fault.map(|fault| Problem { entity, fault }));
        }
    }

    /// An invalid asset is an error, but the set's other instances are still added.
    fn add_set(
        &mut self,
        context: &CullContext<'_>,
        entity: Entity,
        set: &Arc<InstanceSet>,
        record: impl Fn(Pose) -> MeshRecord,
    ) -> Result<(), Fault> {
        let CullContext { world, assets, poses, views } = *context;
        let placed = poses.place(world.entity(entity).map_err(|_| Fault::NoTransform)?)?;
        if placed.is_hidden() {
            return Ok(());
        }
        let (pose, bounds, first_hit) = (placed.pose, set.bounds(assets), self.hits.len());
        if let Some(root) = bounds.bvh.bounds {
            let in_world = root.transformed(&pose);
            if !(in_world.max - in_world.min).is_finite() {
                return Err(Fault::NotFinite);
            }
            for (index, view) in views.iter().enumerate() {
                if !placed.flags.intersects(view.excluded_flags()) {
                    let hits = self.hits.len();
                    self.frusta.push((index, LocalFrustum::new(&view.frustum, &pose, root)));
                    self.traverse(poses.instruction_set.level, &bounds.bvh.levels, 0);
                    self.frusta.pop_if(|_| self.hits.len() == hits);
                }
            }
        }
        let valid = set.prototypes.iter().try_for_each(|prototype| prototype.check(assets));
        if self.hits.len() > first_hit {
            self.hits[first_hit..].sort_unstable();
            let (entity_id, record) = (entity.id(), record((&pose).into()));
            self.sets.push(PlacedSet {
                instances: set.clone(),
                bounds,
                entity_id,
                record,
                all_valid: valid.is_ok(),
            });
        }
        valid
    }

    /// Adds the hits under a node of the last of `levels`, for the last frustum and the set that is pushed next.
    fn traverse(&mut self, simd_level: Level, levels: &[Vec<BvhNode>], node: usize) {
        let (set, frustum) = (self.sets.len() as u32, self.frusta.len() - 1);
        let Some((nodes, below)) = levels.split_last() else { return };
        let (touching, inside) =
            dispatch!(simd_level, simd => nodes[node].test(simd, &self.frusta[frustum].1));
        for lane in set_bits(touching) {
            let (child, wholly_inside) = (node * GROUP + lane, inside >> lane & 1 == 1);
            if below.len() == BLOCK_PARENTS {
                self.hits.push(BlockHit { set, block: child as u32, frustum: frustum as u32, wholly_inside });
            } else {
                self.traverse(simd_level, below, child);
            }
        }
    }
}
