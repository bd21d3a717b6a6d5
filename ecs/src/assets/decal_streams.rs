//! Gives a mesh decal the skinning weights, morph targets and wind weights of the surface under it.

use foldhash::HashMap;
use glam::{Affine3A, Vec3};

use super::{
    decal_mesh::ClippedMesh,
    mesh::Mesh,
    streams::{Influence, MorphTarget, SparseMorphTarget},
    surface_point::SurfacePoint,
};
use crate::components::Skin;

impl ClippedMesh {
    /// The mesh with the receiver's streams, and a skin for it if the receiver has one.
    pub fn deformable(self, receiver: &Mesh, skin: Option<&Skin>) -> Option<(Mesh, Option<Skin>)> {
        let skinning = match skin {
            Some(skin) => Some(self.skinning(receiver, skin)?),
            None => None,
        };
        let targets = receiver.morph_targets().iter().map(|target| self.morph_target(target)).collect();
        let mut mesh = self.mesh.with_morph_targets(targets).ok()?;
        if !receiver.sway().is_empty() {
            let mut weights =
                self.sources.iter().map(|point| point.of(|corner| receiver.sway()[corner].weight));
            mesh = mesh.with_sway(|_| weights.next().unwrap_or_default()).ok()?;
        }
        match skinning {
            Some((influences, skin)) => Some((mesh.with_influences(influences).ok()?, Some(skin))),
            None => Some((mesh, None)),
        }
    }

    fn morph_target(&self, SparseMorphTarget { vertices, offsets }: &SparseMorphTarget) -> MorphTarget {
        let interpolated = |list: &[Vec3], point: &SurfacePoint| {
            point.of(|corner| {
                let row = vertices.binary_search(&(corner as u32)).ok();
                row.and_then(|row| list.get(row)).copied().unwrap_or_default()
            })
        };
        let (positions, normals) = (self.sources.iter())
            .map(|point| {
                let normal = interpolated(&offsets.normals, point);
                (interpolated(&offsets.positions, point) + normal * self.lift, normal)
            })
            .unzip();
        MorphTarget { positions, normals, tangents: Vec::new() }
    }

    /// Interpolated weights would bend the decal where the receiver's triangle stays flat, and sink it below that.
    /// To stay on the triangle, each joint must move the mean of the corners that it pulls, rather than the vertex.
    /// So the decal's skin has a copy of the joint for that vertex, with the difference in its inverse bind matrix.
    fn skinning(&self, receiver: &Mesh, skin: &Skin) -> Option<(Vec<Influence>, Skin)> {
        let (mut joints, mut numbers, mut lists) = (Vec::new(), HashMap::default(), Vec::new());
        for point in &self.sources {
            let (position, mut list) = (point.of(|corner| receiver.position(corner)), Vec::new());
            for Influence { joint, weight } in point.influences(receiver) {
                let pull = point
                    .of(|corner| (receiver.position(corner) - position) * receiver.weight(corner, joint));
                let matters = pull.length() > self.lift / 16.0 && joints.len() < usize::from(u16::MAX / 2);
                let shift = if matters { pull / weight } else { Vec3::ZERO };
                let number =
                    *numbers.entry((joint, shift.to_array().map(f32::to_bits))).or_insert_with(|| {
                        let (entity, inverse_bind) = skin.joints()[usize::from(joint)];
                        joints.push((entity, inverse_bind * Affine3A::from_translation(shift)));
                        joints.len() - 1
                    });
                list.push(Influence { joint: number.try_into().ok()?, weight });
            }
            lists.push(list);
        }
        let each = lists.iter().map(Vec::len).max()?;
        lists.iter_mut().for_each(|list| list.resize(each, Influence::default()));
        Some((lists.concat(), Skin::new(joints)))
    }
}
