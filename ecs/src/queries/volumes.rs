//! Overlap queries: the entities in a frustum, a sphere or a box.

use glam::{Affine3A, Vec3};
use hecs::Entity;

use super::{filter::QueryFilter, mesh_instance::MeshInstance, spatial_query::SpatialQuery};
use crate::{
    components::Transform,
    geometry::{Aabb, Frustum},
};

/// Overlap queries. Each lists, by id, the entities with a mesh whose oriented bounding box touches a volume.
impl<'w> SpatialQuery<'w> {
    /// The entities in a frustum in world space, such as a [`Camera::frustum`](crate::Camera::frustum).
    ///
    /// As in culling, a box that is just outside one of the frustum's edges may be listed too.
    pub fn in_frustum(&self, frustum: &Frustum, filter: impl Into<QueryFilter>) -> Vec<Entity> {
        self.entities_in(filter.into(), |bounds, pose| frustum.rejects(bounds, pose).is_none())
    }

    /// The entities in a sphere.
    pub fn in_sphere(
        &self,
        center: impl Into<Vec3>,
        radius: f32,
        filter: impl Into<QueryFilter>,
    ) -> Vec<Entity> {
        let center = center.into();
        self.entities_in(filter.into(), |bounds, pose| bounds.touches_sphere(pose, center, radius))
    }

    /// The entities in an oriented box. As for a decal, the pose's `scale` holds the half extents.
    pub fn in_box(&self, pose: Transform, filter: impl Into<QueryFilter>) -> Vec<Entity> {
        let volume = pose.to_affine();
        self.entities_in(filter.into(), |bounds, pose| bounds.touches_box(pose, &volume))
    }

    fn entities_in(&self, filter: QueryFilter, touches: impl Fn(&Aabb, &Affine3A) -> bool) -> Vec<Entity> {
        let mut entities: Vec<_> =
            self.meshes_in(filter, touches).iter().map(|mesh| mesh.entity.entity()).collect();
        entities.dedup();
        entities
    }

    /// The meshes whose posed bounds pass a test, by entity id.
    pub(super) fn meshes_in(
        &self,
        filter: QueryFilter,
        touches: impl Fn(&Aabb, &Affine3A) -> bool,
    ) -> Vec<MeshInstance<'w>> {
        let mut ids = Vec::new();
        for (tree, is_current) in self.top_level.trees() {
            let leaves = tree.touching(|bounds| touches(bounds, &Affine3A::IDENTITY));
            ids.extend(leaves.into_iter().filter(|&id| is_current(id)));
        }
        ids.sort_unstable();
        let mut meshes = Vec::new();
        for candidate in ids.into_iter().filter_map(|id| self.candidate(id, filter)) {
            meshes.extend(self.mesh_of(&candidate));
            if let Some((bvh, instance)) = self.instances_of(&candidate) {
                meshes.extend(
                    bvh.touching(|bounds| touches(bounds, &candidate.pose)).into_iter().filter_map(instance),
                );
            }
        }
        meshes.retain(|mesh| {
            let (bounds, pose) = self.bounds_of(mesh);
            touches(&bounds, &pose)
        });
        meshes
    }
}
