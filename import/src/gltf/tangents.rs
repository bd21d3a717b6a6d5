//! MikkTSpace tangents, which normal maps are baked against.

use bevy_mikktspace::TangentSpace;
use foldhash::HashMap;
use specula_ecs::Vertex;

use super::{meshes::Geometry, textures::Mapping};

/// MikkTSpace recurses through the triangles around a point, and compares each with each.
const MOST_AT_A_POINT: u32 = 128;

/// A vertex whose triangles disagree about its tangent becomes several.
pub(super) fn generate(geometry: &mut Geometry, mapping: Mapping) {
    let (faces, tangents) = (fit_faces(geometry, mapping), vec![[0.0; 4]; geometry.indices.len()]);
    let mut corners = Corners { geometry, mapping, faces, tangents };
    if corners.faces.is_empty() || bevy_mikktspace::generate_tangents(&mut corners).is_err() {
        return;
    }
    let tangents = corners.tangents;
    let (mut vertices, mut origins, mut places) = (Vec::new(), Vec::new(), HashMap::default());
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

/// The triangles that cost it little; for each with no area it would search all the others.
/// The rest keep tangents of zero, which are found in each pixel.
fn fit_faces(geometry: &Geometry, mapping: Mapping) -> Vec<usize> {
    // Adding 0 makes -0 and 0 one key.
    let point = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
    let mut crowds = HashMap::<_, u32>::default();
    for &index in &geometry.indices {
        *crowds.entry(point(&geometry.vertices[index as usize])).or_default() += 1;
    }
    let fit = |vertex: &Vertex| {
        (vertex.position + mapping.apply(vertex).extend(0.0)).is_finite()
            && crowds[&point(vertex)] <= MOST_AT_A_POINT
    };
    let triangles = geometry.indices.as_chunks::<3>().0;
    let is_fit = |&face: &usize| {
        let vertices = triangles[face].map(|index| &geometry.vertices[index as usize]);
        let [a, b, c] = vertices.map(point);
        a != b && b != c && c != a && vertices.into_iter().all(fit)
    };
    (0..triangles.len()).filter(is_fit).collect()
}

struct Corners<'g> {
    geometry: &'g Geometry,
    mapping: Mapping,
    /// The numbers of the triangles that MikkTSpace sees.
    faces: Vec<usize>,
    /// One for each index.
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.geometry.vertices[self.geometry.indices[3 * self.faces[face] + corner] as usize]
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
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
        self.tangents[3 * self.faces[face] + corner] =
            space.map_or([0.0; 4], |space| space.tangent_encoded());
    }
}
