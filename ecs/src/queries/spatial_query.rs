//! [`SpatialQuery`]: a world that is lent for queries, and the look-up of its meshes.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Vec3};
use hecs::{Entity, EntityRef, QueryBorrow, World};

use super::{
    filter::QueryFilter,
    mesh_instance::{MeshInstance, PosedMesh},
    top_level::TopLevel,
};
use crate::{
    archetypes::entity_of,
    assets::{Assets, Handle, Material, Mesh, PosedVertex},
    components::{
        Billboard, InstanceBounds, Instances, Layers, MorphWeights, Parent, Prototype, Skin, Tint, Transform,
        Wind, WorldTransform,
    },
    geometry::{Aabb, CwBvh},
    poses::{Deformers, Poses},
};

/// An entity, and an index among its instances.
type InstanceId = (Entity, Option<usize>);

/// The components that the top level depends on.
type Placement = (
    (Option<&'static Transform>, Option<&'static WorldTransform>, Option<&'static Parent>),
    (Option<&'static Handle<Mesh>>, Option<&'static Instances>, Option<&'static Billboard>),
    (Option<&'static Skin>, Option<&'static MorphWeights>, Option<&'static Wind>),
);

/// A world and its BVH, from [`SceneBvh::query`](crate::SceneBvh::query). Any number of threads can query it at once.
///
/// It borrows the components that place meshes, as a hecs query does, so its answers are never out of date.
/// An entity that has a [`Fault`](crate::Fault) in its pose, mesh or material is not found.
pub struct SpatialQuery<'w> {
    pub(super) world: &'w World,
    pub(super) assets: &'w Assets,
    pub(super) top_level: &'w TopLevel<Aabb>,
    poses: &'w Poses,
    time: Option<f32>,
    sets: HashMap<Entity, (Instances, Arc<InstanceBounds>)>,
    /// The entities whose own tint has no opacity.
    faded_out: HashSet<Entity>,
    /// The meshes that queries have had to pose so far.
    posed: Mutex<HashMap<InstanceId, Arc<PosedMesh>>>,
    _borrow: QueryBorrow<'w, Placement>,
}

/// An entity that passes a filter, with its pose in world space.
pub(super) struct Candidate<'w> {
    pub entity: EntityRef<'w>,
    pub pose: Affine3A,
}

impl<'w> SpatialQuery<'w> {
    pub(super) fn new(
        world: &'w World,
        assets: &'w Assets,
        poses: &'w Poses,
        top_level: &'w TopLevel<Aabb>,
        time: Option<f32>,
    ) -> Self {
        let mut borrow = world.query();
        // hecs takes the borrow here, and holds it until the query is dropped.
        borrow.iter();
        let sets = (world.query::<(Entity, &Instances)>().iter())
            .map(|(entity, set)| (entity, (set.clone(), set.0.bounds(assets))))
            .collect();
        let faded_out = (world.query::<(Entity, &Tint)>().iter())
            .filter(|(_, tint)| tint.opacity <= 0.0 && tint.is_valid())
            .map(|(entity, _)| entity)
            .collect();
        Self {
            world,
            assets,
            top_level,
            poses,
            time,
            sets,
            faded_out,
            posed: Mutex::default(),
            _borrow: borrow,
        }
    }

    /// The entity of a current leaf of the top level.
    pub(super) fn candidate(&self, id: u32, filter: QueryFilter) -> Option<Candidate<'w>> {
        self.top_level.items[id as usize]?;
        let entity = self.world.entity(entity_of(self.world, id)).ok()?;
        let layers = entity.get::<&Layers>().map_or(Layers::default(), |layers| *layers);
        let placed = self.poses.place(entity).ok()?;
        (layers.0 & filter.layers.0 != 0 && (filter.hidden || !placed.is_hidden()))
            .then_some(Candidate { entity, pose: placed.pose })
    }

    /// Whether the entity's tint, or one that it inherits, has no opacity.
    pub(super) fn is_faded_out(&self, candidate: &Candidate<'w>) -> bool {
        let parent = |child: &EntityRef<'w>| {
            let parent = child.get::<&Parent>().filter(|_| !child.has::<WorldTransform>())?;
            self.world.entity(parent.0).ok()
        };
        // The climb ends, since an entity whose parents form a cycle is no candidate.
        let mut lineage = std::iter::successors(Some(candidate.entity), parent);
        !self.faded_out.is_empty() && lineage.any(|entity| self.faded_out.contains(&entity.entity()))
    }

    /// The entity's own mesh.
    pub(super) fn mesh_of(&self, &Candidate { entity, pose }: &Candidate<'w>) -> Option<MeshInstance<'w>> {
        let mesh = *entity.get::<&Handle<Mesh>>()?;
        let instance =
            self.instance(entity, mesh, entity.get::<&Handle<Material>>().as_deref().copied(), pose)?;
        Some(MeshInstance { deformed: Deformers::any_on(entity), ..instance })
    }

    /// The BVH of the entity's [`Instances`] in the entity's space, and the look-up of its leaves.
    pub(super) fn instances_of(
        &self,
        &Candidate { entity, pose }: &Candidate<'w>,
    ) -> Option<(&CwBvh, impl Fn(u32) -> Option<MeshInstance<'w>>)> {
        let (Instances(set), bounds) =
            self.sets.get(&entity.entity()).filter(|_| !Deformers::any_on(entity))?;
        let instance = move |index: u32| {
            let (index, local) = (index as usize, Affine3A::from(set.poses[index as usize]));
            let Prototype { mesh, material, .. } = set.prototypes[set.prototype_indices[index] as usize];
            let instance = self.instance(entity, mesh, Some(material), pose * local)?;
            Some(MeshInstance { index: Some(index), local, ..instance })
        };
        Some((set.ray_bvh(bounds), instance))
    }

    fn instance(
        &self,
        entity: EntityRef<'w>,
        mesh: Handle<Mesh>,
        material: Option<Handle<Material>>,
        pose: Affine3A,
    ) -> Option<MeshInstance<'w>> {
        let (mesh, local) = (self.assets.get(mesh)?, Affine3A::IDENTITY);
        let material = material.map(|material| self.assets.valid_material(material)).transpose().ok()?;
        Some(MeshInstance { entity, index: None, mesh, material, pose, local, deformed: false })
    }

    /// The box of a mesh, and the pose of that box.
    pub(super) fn bounds_of(&self, instance: &MeshInstance<'_>) -> (Aabb, Affine3A) {
        match self.top_level.items[instance.entity.entity().id() as usize] {
            Some(bounds) if instance.deformed => (bounds, Affine3A::IDENTITY),
            _ => (instance.mesh.bounds(), instance.pose),
        }
    }

    /// A mesh's vertices in world space, with its BVH refitted to them. The first call takes time linear in the mesh.
    pub(super) fn posed(&self, instance: &MeshInstance<'_>) -> Option<Arc<PosedMesh>> {
        let key = (instance.entity.entity(), instance.index);
        let lock = || self.posed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(posed) = lock().get(&key) {
            return Some(posed.clone());
        }
        let posed = self.with_deformers(instance, |deformers| {
            let positions = deformers.positions(Vec3::ZERO, self.time.unwrap_or(0.0)).ok()?;
            let flipped = deformers.representative_pose().matrix3.determinant() < 0.0;
            Some(Arc::new(PosedMesh { bvh: instance.mesh.bvh_at(&positions), positions, flipped }))
        })?;
        // A billboard has another pose for each ray.
        if !instance.entity.has::<Billboard>() {
            lock().insert(key, posed.clone());
        }
        Some(posed)
    }

    /// Lends `work` the look-up of a mesh's vertices as they are drawn, relative to `origin`.
    pub(super) fn with_vertices<R>(
        &self,
        instance: &MeshInstance<'_>,
        origin: Vec3,
        work: impl FnOnce(&dyn Fn(usize) -> PosedVertex) -> Option<R>,
    ) -> Option<R> {
        if !instance.deformed {
            return work(&|index| PosedVertex::rigid(instance.mesh.vertex(index), &instance.pose, origin));
        }
        let posed = self.posed(instance)?;
        self.with_deformers(instance, |deformers| {
            work(&|index| PosedVertex {
                position: posed.positions[index] - origin,
                normal: deformers.morphed_normal(index),
                matrix: deformers.vertex_pose(index).matrix3,
            })
        })
    }

    fn with_deformers<R>(
        &self,
        instance: &MeshInstance<'_>,
        work: impl FnOnce(Deformers<'_>) -> Option<R>,
    ) -> Option<R> {
        if !instance.deformed {
            return work(Deformers::rigid(instance.mesh, instance.pose));
        }
        let work = |deformers: Deformers<'_>| {
            Ok(work(if self.time.is_some() { deformers } else { deformers.without_wind() }))
        };
        Deformers::with(self.world, self.assets, &self.poses.hierarchy, instance.entity, work).ok()?
    }
}
