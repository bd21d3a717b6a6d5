// The vertex stage of every pass that draws meshes: surfaces, shadows and translucents.

import specula::math::direction_or_zero;
import specula::pose::{cofactors, instances, volume};
import specula::view::clip_position;

struct MeshRecord {
    pose: mat3x4f,
    // Layers, then the mirror flag, then from bit 16 the number of its ambient light.
    tags: u32,
    reflectivity: f32,
    environment_gain: f32,
}

var<storage> records: array<MeshRecord>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec4f,
    @location(4) color: vec4f,
}

struct Varyings {
    @builtin(position) @invariant at: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat, either) tags: u32,
    @location(6) @interpolate(flat, either) dials: vec2f,
}

fn place_vertex(vertex: Vertex, instance: u32) -> Varyings {
    let record = records[instances[instance]];
    let position = vec4f(vertex.position, 1) * record.pose;
    let handedness = select(1.0, -1.0, volume(record.pose) < 0);
    let normal = direction_or_zero(vertex.normal * cofactors(record.pose) * handedness);
    let tangent = vec4f(direction_or_zero(vec4f(vertex.tangent.xyz, 0) * record.pose), vertex.tangent.w * handedness);
    let dials = vec2f(record.reflectivity, record.environment_gain);
    return Varyings(clip_position(position), position, normal, tangent, vertex.uv, vertex.color, record.tags, dials);
}
