//! Closest-hit ray casts through both levels of the BVH.

use glam::Vec3;
use hecs::Entity;

use super::{
    filter::QueryFilter,
    hit::{Intersection, RayHit},
    mesh_instance::MeshInstance,
    spatial_query::{Candidate, SpatialQuery},
};
use crate::{
    components::Billboard,
    culling::turned_against,
    geometry::{Crossing, CwBvh, Ray},
};

/// Ray casts.
impl SpatialQuery<'_> {
    /// The nearest surface along a ray, as a camera would show it at full detail.
    ///
    /// Rays pass through the backs of one-sided faces, the holes of cut-outs, lines, points, mesh decals, and
    /// meshes that a [`Tint`](crate::Tint) has faded out.
    /// A ray that has no direction, or is not finite, hits nothing.
    #[doc(alias("raycast", "trace"))]
    pub fn cast(&self, ray: Ray) -> Option<RayHit> {
        self.cast_among(ray, QueryFilter::default(), |_| true)
    }

    /// Like [`cast`](Self::cast), among the entities that pass both `filter` and `wanted`.
    pub fn cast_among(
        &self,
        ray: Ray,
        filter: impl Into<QueryFilter>,
        mut wanted: impl FnMut(Entity) -> bool,
    ) -> Option<RayHit> {
        let mut cast = Cast { query: self, filter: filter.into(), ray: ray.normalized()?, nearest: None };
        for (tree, is_current) in self.top_level.trees() {
            tree.along(&{ cast.ray }, |id| {
                let candidate = is_current(id).then(|| self.candidate(id, cast.filter)).flatten();
                if let Some(candidate) = candidate.filter(|candidate| wanted(candidate.entity.entity())) {
                    cast.test_entity(&candidate);
                }
                cast.ray.reach
            });
        }
        let (found, Ray { origin, direction, reach }) = (cast.nearest?, cast.ray);
        let position = origin + direction * reach;
        self.with_vertices(&found.instance, position, |posed| {
            Some(RayHit::new(&found, position, direction, found.point().corners.map(posed)))
        })
    }
}

/// A ray on its way. Its reach ends at the nearest hit so far.
struct Cast<'q, 'w> {
    query: &'q SpatialQuery<'w>,
    filter: QueryFilter,
    ray: Ray,
    nearest: Option<Intersection<'w>>,
}

impl<'w> Cast<'_, 'w> {
    fn test_entity(&mut self, candidate: &Candidate<'w>) {
        let query = self.query;
        if query.is_faded_out(candidate) {
            return;
        }
        query.mesh_of(candidate).into_iter().for_each(|mesh| self.test_mesh(mesh));
        let Some((bvh, instance)) = query.instances_of(candidate) else { return };
        let local = self.ray.in_space_of(&candidate.pose);
        let mut test = |index| {
            instance(index).into_iter().for_each(|mesh| self.test_mesh(mesh));
            self.ray.reach
        };
        match local {
            Some(local) => bvh.along(&local, test),
            None => bvh.primitives().iter().for_each(|&index| _ = test(index)),
        }
    }

    /// The ray goes into a rigid mesh's space. A mesh that is deformed, or scaled flat, comes into world space instead.
    fn test_mesh(&mut self, mut instance: MeshInstance<'w>) {
        if instance.is_mesh_decal() {
            return;
        }
        if let Some(billboard) = instance.deformed.then(|| instance.entity.get::<&Billboard>()).flatten() {
            instance.pose =
                turned_against(self.ray.direction.into(), &billboard, instance.pose, instance.mesh.bounds());
            instance.deformed = false;
        }
        if let Some(local) = self.ray.in_space_of(&instance.pose).filter(|_| !instance.deformed) {
            let position = |index| instance.mesh.position(index);
            self.test_triangles(instance, local, instance.mesh.bvh(), false, position);
        } else if let Some(posed) = self.query.posed(&instance) {
            self.test_triangles(instance, self.ray, &posed.bvh, posed.flipped, |index| {
                posed.positions[index]
            });
        }
    }

    fn test_triangles(
        &mut self,
        instance: MeshInstance<'w>,
        ray: Ray,
        bvh: &CwBvh,
        flipped: bool,
        position: impl Fn(usize) -> Vec3,
    ) {
        let crosses = ray.triangle_test();
        bvh.along(&ray, |triangle| {
            let triangle = triangle as usize;
            if let Some(crossing) = crosses(instance.mesh.corners(triangle).map(&position)) {
                let crossing = Crossing { front: crossing.front != flipped, ..crossing };
                self.offer(Intersection { instance, triangle, crossing });
            }
            self.ray.reach
        });
    }

    fn offer(&mut self, found: Intersection<'w>) {
        let two_sided = || found.instance.material.is_some_and(|material| material.double_sided);
        if found.crossing.distance <= self.ray.reach
            && (found.crossing.front || self.filter.back_faces || two_sided())
            && self.nearest.as_ref().is_none_or(|nearest| found.rank() < nearest.rank())
            && !self.is_cut_away(&found)
        {
            (self.ray.reach, self.nearest) = (found.crossing.distance, Some(found));
        }
    }

    /// The alpha test. A blended surface has holes only where it is wholly clear.
    fn is_cut_away(&self, found: &Intersection<'_>) -> bool {
        let (mesh, point) = (found.instance.mesh, found.point());
        let Some(material) = found.instance.material else { return false };
        let Some(cutoff) = material.alpha_cutoff.or(material.blended.then_some(f32::MIN_POSITIVE)) else {
            return false;
        };
        let texel = material.color_texture.and_then(|texture| {
            let uv = point.of(|corner| mesh.vertex(corner).uv_set(texture.uv_set()));
            Some(texture.nearest_texel(self.query.assets.get(texture.image)?, uv))
        });
        let alpha = texel.map_or(1.0, |[.., alpha]| f32::from(alpha) / 255.0);
        material.alpha * alpha * point.of(|corner| mesh.vertex(corner).color[3]) < cutoff
    }
}
