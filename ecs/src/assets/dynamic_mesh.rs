//! Overwrites a range of a mesh's vertices.

use std::ops::Range;

use super::{
    edit_log::EditLog,
    mesh::{Mesh, MeshError},
    vertex::Vertex,
};
use crate::geometry::Aabb;

/// Partial updates.
impl Mesh {
    /// Overwrites the vertices from index `first` on. Renderers upload only those.
    ///
    /// The first call makes the mesh dynamic: it loses its automatic levels of detail, and is uploaded whole once more.
    /// The bounds only grow, unless every vertex is written.
    #[doc(alias("dynamic mesh", "update"))]
    pub fn write_vertices(&mut self, first: usize, vertices: &[Vertex]) -> Result<(), MeshError> {
        let (range, total) = (first..first.saturating_add(vertices.len()), self.vertices.len());
        if range.end > total {
            return Err(MeshError::VertexRange { first, count: vertices.len(), vertices: total });
        }
        if let Some(vertex) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(MeshError::NotFinite(first + vertex));
        }
        let Some(bounds) = Aabb::around(vertices.iter().map(|vertex| vertex.position)) else { return Ok(()) };

        let written = &mut self.vertices.as_mut_slice()[range.clone()];
        written.copy_from_slice(vertices);
        written.iter_mut().for_each(Vertex::sanitize);
        self.bounds = if range.len() == total { bounds } else { self.bounds.union(bounds) };
        self.facets.take();
        self.bvhs.take();
        self.lods.disable_automatic();
        self.edits.get_or_insert_default().push(range);
        self.refit_streams();
        Ok(())
    }

    /// The ranges that [`write_vertices`](Self::write_vertices) has changed, or `None` if the mesh is not dynamic.
    pub fn edits(&self) -> Option<&EditLog<Range<usize>>> {
        self.edits.as_ref()
    }

    /// Drops the automatic levels of detail, the BVHs and the edit log, after a change that the log cannot express.
    pub(super) fn invalidate_caches(&mut self) {
        self.lods.invalidate();
        self.bvhs.take();
        self.edits.iter_mut().for_each(|edits| *edits = EditLog::default());
    }
}
