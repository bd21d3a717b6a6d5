//! glTF's primitives as meshes.

use glam::{Vec2, Vec3};
use gltf::{Primitive, Semantic, accessor::Dimensions, mesh::Mode};
use rayon::prelude::*;
use specula_ecs::{Mesh, Vertex};

use super::{Source, accessor};
use crate::error::{Context, Outcome};

/// A primitive, and the number of its material.
type Part = (Mesh, Option<usize>);

/// The parts of each mesh.
pub(super) fn read(source: &Source) -> Outcome<Vec<Vec<Part>>> {
    let parts = |mesh: &gltf::Mesh<'_>| {
        let part = |primitive: Primitive<'_>| {
            Some(triangles(source, &primitive).transpose()?.map(|mesh| (mesh, primitive.material().index())))
        };
        mesh.primitives()
            .filter_map(part)
            .collect::<Outcome<_>>()
            .within(format_args!("mesh {}", mesh.index()))
    };
    // Collecting twice reports the first fault in the file, not the first to be found.
    source
        .document
        .meshes()
        .collect::<Vec<_>>()
        .par_iter()
        .map(parts)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

/// `None` if it has none.
fn triangles(source: &Source, primitive: &Primitive<'_>) -> Outcome<Option<Mesh>> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(None) };
    if positions.dimensions() != Dimensions::Vec3 {
        return Err(format!("accessor {}: positions must be VEC3", positions.index()));
    }
    let vertex = |position: [f32; 3]| Vertex::new(position.into(), Vec3::ZERO, Vec2::ZERO);
    let mut vertices: Vec<_> =
        accessor::floats(source, &positions, [0.0; 3])?.into_iter().map(vertex).collect();
    let mut fill = |semantic: Semantic, set: fn(&mut Vertex, [f32; 4])| {
        let Some(values) = primitive.get(&semantic) else { return Ok(()) };
        if values.count() != vertices.len() {
            return Err(format!(
                "{} has {} values for {} positions",
                semantic.to_string(),
                values.count(),
                vertices.len()
            ));
        }
        vertices
            .iter_mut()
            .zip(accessor::floats(source, &values, [0.0, 0.0, 0.0, 1.0])?)
            .for_each(|(vertex, value)| set(vertex, value));
        Ok(())
    };
    fill(Semantic::Normals, |vertex, value| vertex.normal = Vec3::from_slice(&value))?;
    fill(Semantic::Tangents, |vertex, value| vertex.tangent = value)?;
    fill(Semantic::TexCoords(0), |vertex, value| vertex.uv[0] = Vec2::from_slice(&value))?;
    fill(Semantic::TexCoords(1), |vertex, value| vertex.uv[1] = Vec2::from_slice(&value))?;
    fill(Semantic::Colors(0), |vertex, value| vertex.color = value)?;

    let order = match primitive.indices() {
        Some(indices) => accessor::indices(source, &indices)?,
        None => (0..vertices.len() as u32).collect(),
    };
    let threes = order.windows(3);
    let indices: Vec<u32> = match primitive.mode() {
        Mode::Triangles => order,
        Mode::TriangleStrip => threes
            .enumerate()
            .flat_map(|(index, three)| [three[0], three[1 + index % 2], three[2 - index % 2]])
            .collect(),
        Mode::TriangleFan => threes.flat_map(|three| [three[1], three[2], order[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    };
    (!indices.is_empty()).then(|| Mesh::new(vertices, indices)).transpose().map_err(|error| error.to_string())
}
