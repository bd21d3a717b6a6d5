//! Primitives that Draco has compressed.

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
struct Packed {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

/// Replaces the attributes that are compressed, and returns the triangles, which a point cloud lacks.
pub(super) fn unpack(
    source: &Source,
    primitive: &Primitive<'_>,
    extension: Json<'_>,
    attributes: &mut Attributes<'_>,
) -> Outcome<Option<Vec<u32>>> {
    let packed: Packed = extension.parse()?;
    // The stream may claim only about as much as the accessors do, and those are paid for.
    let corners = primitive.indices().map_or(0, |indices| indices.count());
    let points = primitive.get(&gltf::Semantic::Positions).map_or(0, |positions| positions.count());
    let most = corners.max(points).saturating_mul(2).saturating_add(64);
    let point_size = 16 * (packed.attributes.len() + 1);
    source.budget.spend(corners.max(points), "Draco corners", 16)?;
    source.budget.spend(points, "Draco points", point_size)?;
    let limits = DecodeLimits::default()
        .with_max_points(most as u64)
        .with_max_faces(most as u64)
        .with_max_decoded_bytes(most as u64 * point_size as u64);

    let view = source.view(packed.buffer_view)?;
    let mut bytes = DecoderBuffer::new(&view).with_limits(limits);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut bytes, &mut mesh).within("its Draco data is broken")?;
    source.budget.spend(mesh.num_points().saturating_sub(points), "Draco points", point_size)?;
    for (name, id) in packed.attributes {
        let Some(values) = attributes.get_mut(&name) else { continue };
        let found = mesh.attribute_by_unique_id(id).ok_or(format!("its Draco data has no {name}"))?;
        let floats = found.read_f32s(mesh.num_points(), values.components);
        *values = Values::unpacked(values, &floats, found.data_type() != DataType::Float32);
    }
    Ok((mesh.num_faces() > 0).then(|| mesh.faces().iter().flatten().map(|point| point.0).collect()))
}
