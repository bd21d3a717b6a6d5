//! Bakes mesh decals on the entities in a box, as they are posed.

use glam::Affine3A;
use hecs::{Entity, EntityBuilder, World};

use super::{filter::QueryFilter, mesh_instance::MeshInstance, spatial_query::SpatialQuery};
use crate::{
    assets::{Assets, Handle, Material, Mesh, Projector},
    components::{Billboard, DeformsWithParent, NoShadow, Parent, Skin, Transform},
};

/// A mesh decal on one receiver, from [`SpatialQuery::bake_decal`].
#[derive(Clone, Debug)]
pub struct BakedDecal {
    /// The entity that it lies on.
    pub receiver: Entity,
    /// The clipped triangles in the receiver's bind pose, with its kinds of streams.
    pub mesh: Mesh,
    /// The pose relative to the receiver. It is the identity, except on one of its [`Instances`](crate::Instances).
    pub transform: Transform,
    /// The skin for `mesh`, on the receiver's joints.
    pub skin: Option<Skin>,
    deformed: bool,
}

impl BakedDecal {
    /// Adds the mesh to the store, and spawns a child of the receiver that moves and deforms with it.
    pub fn spawn(self, world: &mut World, assets: &mut Assets, material: Handle<Material>) -> Entity {
        let mut components = EntityBuilder::new();
        components.add_bundle((
            self.transform,
            Parent(self.receiver),
            assets.add(self.mesh),
            material,
            NoShadow,
        ));
        if let Some(skin) = self.skin {
            components.add(skin);
        }
        if self.deformed {
            components.add(DeformsWithParent);
        }
        world.spawn(components.build())
    }
}

/// Mesh decals.
impl SpatialQuery<'_> {
    /// Runs [`bake_decal`](crate::bake_decal) on each opaque mesh in a box in world space, as that mesh is posed now.
    ///
    /// Its time follows the triangles in the box, and the vertices of the deformed meshes there.
    pub fn bake_decal(
        &self,
        pose: Transform,
        facing_cos: f32,
        filter: impl Into<QueryFilter>,
    ) -> Vec<BakedDecal> {
        let projector = Projector { pose: pose.to_affine(), facing_cos };
        let meshes = self.meshes_in(filter.into(), |bounds, pose| bounds.touches_box(pose, &projector.pose));
        let receives = |mesh: &&MeshInstance<'_>| {
            !mesh.is_mesh_decal()
                && !mesh.entity.has::<Billboard>()
                && !mesh.material.is_some_and(Material::is_translucent)
        };
        meshes.iter().filter(receives).filter_map(|receiver| self.bake_on(receiver, &projector)).collect()
    }

    fn bake_on(&self, receiver: &MeshInstance<'_>, projector: &Projector) -> Option<BakedDecal> {
        let MeshInstance { entity, mesh, deformed, .. } = *receiver;
        let triangles = match deformed {
            true => projector.triangles_near(&self.posed(receiver)?.bvh, &Affine3A::IDENTITY),
            false => projector.triangles_near(mesh.bvh(), &receiver.pose),
        };
        let center = projector.pose.translation.into();
        let clipped =
            self.with_vertices(receiver, center, |posed| projector.clip(mesh, &triangles, posed))?;
        let (mesh, skin) = clipped.deformable(mesh, entity.get::<&Skin>().as_deref())?;
        let (scale, rotation, position) = receiver.local.to_scale_rotation_translation();
        let transform = Transform { rotation, position, scale };
        Some(BakedDecal { receiver: entity.entity(), mesh, transform, skin, deformed })
    }
}
