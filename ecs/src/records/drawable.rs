//! The trait of the kinds that are drawn as meshes are.

use super::{kind::Kind, mesh_batch::MeshBatch};
use crate::assets::{Handle, Image, Mesh};

/// Custom geometry: a [`Kind`] that goes through every draw phase, with a WGSL function of yours that places its vertices.
///
/// The entity's `Handle<Material>` shades it, as it would a mesh.
#[doc(alias("custom geometry", "procedural"))]
pub trait Drawable: Kind {
    /// The vertices to place.
    fn shape(&self) -> Shape;

    /// The number of times that the shape is drawn. Entities with one copy share a draw call, and others get one each.
    #[doc(alias = "instances")]
    fn copies(&self) -> u32 {
        1
    }

    /// The images that your own shaders read, so that they are on the GPU from the entity's first frame.
    fn images(&self) -> impl IntoIterator<Item = Handle<Image>> {
        []
    }
}

/// The vertices of a [`Drawable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A mesh of the asset store, at full detail.
    Mesh(Handle<Mesh>),
    /// This many triangles, whose vertices have only an index.
    Triangles(u32),
}

/// The batch key of custom geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawableBatch {
    /// The material, the winding and any mesh. It counts as deformed.
    pub mesh: MeshBatch,
    /// The count of a [`Shape::Triangles`].
    pub triangles: Option<u32>,
    /// See [`Drawable::copies`].
    pub copies: u32,
    /// Whether the transparent pass draws it.
    pub transparent: bool,
}
