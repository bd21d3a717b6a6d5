//! Decodes `KHR_draco_mesh_compression` primitives.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::Primitive;
use serde::Deserialize;

use super::{
    accessor::{Attributes, Values},
    json::Json,
    source::Source,
};
use crate::error::{Context, Outcome};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

/// Replaces the compressed attributes, and returns the triangle indices, which a point cloud lacks.
pub(super) fn decompress(
    source: &Source,
    primitive: &Primitive<'_>,
    extension: Json<'_>,
    attributes: &mut Attributes<'_>,
) -> Outcome<Option<Vec<u32>>> {
    let compressed: Compressed = extension.parse()?;
    // The stream may claim only about as much as the accessors do, and the budget is charged for that.
    let corners = primitive.indices().map_or(0, |indices| indices.count());
    let points = primitive.get(&gltf::Semantic::Positions).map_or(0, |positions| positions.count());
    let max = corners.max(points).saturating_mul(2).saturating_add(64);
    let point_size = 16 * (compressed.attributes.len() + 1);
    source.budget.spend(corners.max(points), "Draco corners", 16)?;
    source.budget.spend(points, "Draco points", point_size)?;
    let limits = DecodeLimits::default()
        .with_max_points(max as u64)
        .with_max_faces(max as u64)
        .with_max_decoded_bytes(max as u64 * point_size as u64);

    let view = source.view(compressed.buffer_view)?;
    let mut bytes = DecoderBuffer::new(&view).with_limits(limits);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut bytes, &mut mesh).within("its Draco data is broken")?;
    source.budget.spend(mesh.num_points().saturating_sub(points), "Draco points", point_size)?;
    for (name, id) in compressed.attributes {
        let Some(values) = attributes.get_mut(&name) else { continue };
        let found = mesh.attribute_by_unique_id(id).ok_or(format!("its Draco data has no {name}"))?;
        let floats = found.read_f32s(mesh.num_points(), values.components);
        *values = Values::decompressed(values, &floats, found.data_type() != DataType::Float32);
    }
    Ok((mesh.num_faces() > 0).then(|| mesh.faces().iter().flatten().map(|point| point.0).collect()))
}
