//! MikkTSpace tangents, which normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use specula_ecs::Vertex;

use super::{meshes::Geometry, textures::Mapping};

/// A vertex whose triangles disagree about its tangent becomes several.
pub(super) fn generate(geometry: &mut Geometry, mapping: Mapping) {
    let mut corners = Corners { geometry, mapping, tangents: vec![[0.0; 4]; geometry.indices.len()] };
    // It gives no errors, and tangents that it leaves zero are found in each pixel.
    let finite =
        |vertex: &Vertex| (vertex.position + vertex.normal + mapping.apply(vertex).extend(0.0)).is_finite();
    if geometry.indices.len() < 3
        || !geometry.vertices.iter().all(finite)
        || bevy_mikktspace::generate_tangents(&mut corners).is_err()
    {
        return;
    }
    let tangents = corners.tangents;
    let (mut vertices, mut origins, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, tangent) in geometry.indices.iter_mut().zip(tangents) {
        let old = *index as usize;
        *index = *places.entry((old, tangent.map(f32::to_bits))).or_insert_with(|| {
            vertices.push(Vertex { tangent, ..geometry.vertices[old] });
            origins.push(geometry.origins[old]);
            vertices.len() as u32 - 1
        });
    }
    (geometry.vertices, geometry.origins) = (vertices, origins);
}

struct Corners<'g> {
    geometry: &'g Geometry,
    mapping: Mapping,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.geometry.vertices[self.geometry.indices[3 * face + corner] as usize]
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.normalize_or_zero().into()
    }

    /// Its v points up, and glTF's down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.mapping.apply(self.vertex(face, corner));
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map_or([0.0; 4], |space| space.tangent_encoded());
    }
}
