//! Levels of detail that the user supplies.

use super::{Lod, MAX_LODS};
use crate::assets::{Mesh, MeshError, Topology};

/// The focal length in pixels of a picture that is 1080 pixels and 60 degrees high.
const REFERENCE_FOCAL_LENGTH: f32 = 935.3;

/// The point at which a level of [`Mesh::with_lods`] takes over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LodSwitch {
    /// The level's greatest distance from the full mesh, in object space.
    Error(f32),
    /// The distance from the eye to the bounds, for an entity of scale 1 in a picture that is 1080 pixels and 60
    /// degrees high. It stands for the error that is one pixel there, so other views switch at the same apparent size.
    Distance(f32),
}

impl Mesh {
    /// Replaces the automatic levels of detail with up to 15 of your own, from fine to coarse.
    ///
    /// Their vertices are appended to [`vertices`](Self::vertices). They are drawn with this mesh's material, and must
    /// have influences, morph targets and sway where it has, so add those first.
    pub fn with_lods(self, levels: impl IntoIterator<Item = (Mesh, LodSwitch)>) -> Result<Self, MeshError> {
        let (mut mesh, mut lods) = (self, vec![Lod::AS_AUTHORED]);
        for (coarser, switch) in levels {
            let level = lods.len();
            let error = match switch {
                LodSwitch::Error(error) => error,
                LodSwitch::Distance(distance) => distance / REFERENCE_FOCAL_LENGTH,
            };
            if level == MAX_LODS {
                return Err(MeshError::TooManyLods);
            }
            if !(lods[level - 1].error..f32::INFINITY).contains(&error) {
                return Err(MeshError::LodOrder(level));
            }
            if layout(&coarser) != layout(&mesh) {
                return Err(MeshError::LodMismatch(level));
            }
            let first = mesh.vertex_count() as u32;
            lods.push(Lod {
                indices: Some(coarser.indices().iter().map(|index| first + index).collect()),
                error,
            });
            mesh = mesh.with_vertices_of(&coarser);
        }
        Ok(mesh.with_levels(lods))
    }
}

/// The properties that all levels of a mesh share.
fn layout(mesh: &Mesh) -> (Topology, bool, usize, bool) {
    (mesh.topology(), mesh.influences().len() > 0, mesh.morph_targets().len(), mesh.sway().is_empty())
}
