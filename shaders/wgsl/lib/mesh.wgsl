// The vertex stage of every pass that draws meshes: surfaces, shadows and translucents.

import specula::deform::{load_deformation, morph_offsets, skinned_pose, swayed_pose};
import specula::math::direction_or_zero;
import specula::pose::{cofactors, instances, volume};
import specula::view::{clip_position, view};

struct MeshRecord {
    pose: mat3x4f,
    // Layers, then the mirror flag, then from bit 16 the number of its ambient light.
    tags: u32,
    reflectivity: f32,
    environment_gain: f32,
    // Counted from 1.
    deformation: u32,
}

var<storage> records: array<MeshRecord>;

override DEFORMED = false;
// The mesh is of lines or points, which have no face to take a normal from.
override THIN = false;

// In the tags of a line or a point with no normal.
const TAKES_NO_LIGHT = 0x8000u;

struct Vertex {
    @builtin(vertex_index) index: u32,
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
    // The position, the normal and the tangent, in the mesh's space.
    var local = mat3x3f(vertex.position, vertex.normal, vertex.tangent.xyz);
    var pose = record.pose;
    var mirrored = volume(pose) < 0;
    if DEFORMED {
        let deformation = load_deformation(record.deformation - 1);
        local += morph_offsets(deformation, vertex.index);
        pose = skinned_pose(deformation, vertex.index, pose);
        mirrored = volume(pose) < 0;
        pose = swayed_pose(deformation.wave, vertex.index, local[0], pose);
    }
    let position = vec4f(local[0], 1) * pose;
    let handedness = select(1.0, -1.0, mirrored);
    let bare = THIN && all(vertex.normal == vec3f(0));
    let normal = select(direction_or_zero(local[1] * cofactors(pose) * handedness), view.view_from_world[2].xyz, bare);
    let tangent = vec4f(direction_or_zero(vec4f(local[2], 0) * pose), vertex.tangent.w * handedness);
    let tags = record.tags | select(0, TAKES_NO_LIGHT, bare);
    let dials = vec2f(record.reflectivity, record.environment_gain);
    return Varyings(clip_position(position), position, normal, tangent, vertex.uv, vertex.color, tags, dials);
}
