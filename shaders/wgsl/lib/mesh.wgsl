// The vertex stage of every pass that draws meshes: the G-buffer, shadow maps and transparent surfaces.

import specula::custom;
import specula::deform::{load_deformation, morph_offsets, skinned_pose, streams, surface_offsets, swayed_pose};
import specula::depth::view_axes;
import specula::drawable::Instance;
import specula::kind;
import specula::math::{direction_or_zero, from_octahedron};
import specula::pose::{cofactors, translation, volume};
import specula::tint::{TINTED, load_tint, pack_tint};
import specula::vertex::{MeshVertex, VertexInputs, displacement};
import specula::view::{clip_position, view};

struct MeshRecord {
    pose: mat3x4f,
    // Layers, then the mirror flag, then from bit 16 the number of its ambient light.
    tags: u32,
    reflectivity: f32,
    environment_gain: f32,
    // Counted from 1. For custom geometry it is the index of the kind's own record.
    deformation: u32,
}

// A row of the material table. The vertex stage hands it on, so that fragments read no storage buffer.
struct MaterialFactors {
    color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    // Two 16-bit indices into the bindless texture array in each, in the order of the material's textures.
    textures: array<u32, 3>,
}

var<storage> records: array<MeshRecord>;
var<storage> material_table: array<MaterialFactors>;

override DEFORMED = false;
// Whether the mesh has vertex colours or more sets of coordinates.
override VERTEX_EXTRAS = false;
override LINES_OR_POINTS = false;
// Whether the instances of a draw of custom geometry are the copies of one entity.
override COPIES = false;

// In the tags of a line or a point with no normal.
const TAKES_NO_LIGHT = 0x8000u;

// The encoding of `Vertex::frame`.
const NO_NORMAL = 0x80008000u;
const HAS_TANGENT = 1u << 28;
const LEFT_HANDED = 1u << 29;
const SAME_UV = 1u << 30;

// The input of a depth-only pass.
struct VertexPosition {
    @builtin(vertex_index) index: u32,
    @if(DRAWABLE) @builtin(instance_index) copy: u32,
    // The indices of the instance's record, material and draw, and its view or its draw order.
    @location(0) instance: vec4u,
    @location(1) position: vec3f,
}

struct VertexAttributes {
    // The octahedral normal; then the octahedral tangent in 28 bits, and flags.
    @location(2) frame: vec2u,
    @location(3) uv: vec2f,
    @location(4) second_uv: vec2f,
    @location(5) color: vec4f,
    @location(6) third_uv: vec2f,
}

struct Varyings {
    @builtin(position) @invariant at: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat, either) tags: u32,
    @location(6) @interpolate(flat, either) base_color: vec4f,
    @location(7) @interpolate(flat, either) emissive: vec3f,
    // Metalness, roughness, reflectivity and environment gain.
    @location(8) @interpolate(flat, either) factors: vec4f,
    @location(9) third_uv: vec2f,
    @if(BINDING_ARRAYS) @location(10) @interpolate(flat, either) textures: vec3u,
    @if(CUSTOM) @location(10) @interpolate(flat, either) data: vec4f,
    @location(11) @interpolate(flat, either) tint: vec4u,
    @if(CUSTOM) @location(12) interpolated: vec4f,
    // The entity's scale along the normal, which turns a thickness into metres.
    @location(13) normal_scale: f32,
    // In the transparent pass, the instance's place in the order from back to front.
    @location(14) @interpolate(flat, either) draw_order: u32,
}

// A vertex after morphs, skinning and wind.
struct Deformed {
    // The position, the normal and the tangent, in the mesh's space.
    local: mat3x3f,
    pose: mat3x4f,
    mirrored: bool,
}

fn deform_vertex(vertex: VertexPosition, normal: vec3f, tangent: vec3f) -> Deformed {
    return deform_by(records[vertex.instance.x], vertex, normal, tangent);
}

fn deform_by(record: MeshRecord, vertex: VertexPosition, normal: vec3f, tangent: vec3f) -> Deformed {
    var local = mat3x3f(vertex.position, normal, tangent);
    var pose = record.pose;
    var mirrored = volume(pose) < 0;
    @if(!DRAWABLE) if DEFORMED {
        let deformation = load_deformation(record.deformation - 1);
        let index = vertex.index - streams.first_vertex;
        local += morph_offsets(deformation, index);
        pose = skinned_pose(deformation, index, pose);
        mirrored = volume(pose) < 0;
        pose = swayed_pose(deformation.wave, index, local[0], pose);
    }
    return Deformed(local, pose, mirrored);
}

fn deformed_position(deformed: Deformed) -> vec3f {
    return vec4f(deformed.local[0], 1) * deformed.pose;
}

fn world_from_mesh(rows: mat3x4f) -> mat3x3f {
    return transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

// The mesh's part of a vertex, and the attributes that `out` has so far, as users' functions take them.
@if(CUSTOM) fn mesh_vertex(deformed: Deformed, out: Varyings) -> MeshVertex {
    return MeshVertex(deformed.local[0], deformed.local[1], deformed.local[2], out.uv.xy, out.uv.zw, out.color, out.interpolated);
}

@if(CUSTOM) fn set_mesh_vertex(deformed: ptr<function, Deformed>, out: ptr<function, Varyings>, vertex: MeshVertex) {
    (*deformed).local = mat3x3f(vertex.position, direction_or_zero(vertex.normal), vertex.tangent);
    (*out).uv = vec4f(vertex.uv, vertex.second_uv);
    (*out).color = vertex.color;
    (*out).interpolated = vertex.interpolated;
}

// Runs the material's `displace` function.
@if(DISPLACED) fn apply_displacement(deformed: ptr<function, Deformed>, out: ptr<function, Varyings>, data: vec4f, time: f32) {
    let inputs = VertexInputs(deformed_position(*deformed) + view.origin, world_from_mesh((*deformed).pose), time, displacement.parameters, data);
    let plain = mesh_vertex(*deformed, *out);
    var moved = custom::displace(inputs, plain);
    moved.position = clamp(moved.position, plain.position - displacement.bounds, plain.position + displacement.bounds);
    set_mesh_vertex(deformed, out, moved);
}

@if(DRAWABLE) fn drawable_instance(record: MeshRecord, vertex: VertexPosition, time: f32) -> Instance {
    let mesh_from_world = cofactors(record.pose) * (1 / volume(record.pose));
    return Instance(
        record.deformation,
        vertex.instance.x,
        select(0, vertex.copy, COPIES),
        vertex.index,
        translation(record.pose) + view.origin,
        world_from_mesh(record.pose),
        mesh_from_world * view_axes(vertex.instance.w),
        time,
    );
}

fn place_vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_by(records[vertex.instance.x], vertex, attributes, view.time);
}

fn place_by(record: MeshRecord, vertex: VertexPosition, attributes: VertexAttributes, time: f32) -> Varyings {
    let frame = attributes.frame;
    let has_normal = frame.x != NO_NORMAL;
    let tangent_sign = select(0, select(1.0, -1.0, (frame.y & LEFT_HANDED) != 0), (frame.y & HAS_TANGENT) != 0);
    let tangent_at = vec2f((vec2i(bitcast<i32>(frame.y)) << vec2u(18, 4)) >> vec2u(18)) / 8191;
    var deformed = deform_by(record, vertex, from_octahedron(unpack2x16snorm(frame.x)) * f32(has_normal), from_octahedron(tangent_at) * abs(tangent_sign));
    let handedness = select(1.0, -1.0, deformed.mirrored);
    let takes_no_light = LINES_OR_POINTS && !has_normal;
    let tint = load_tint(vertex.instance.x);
    let material = material_table[vertex.instance.y];

    var out: Varyings;
    out.uv = vec4f(attributes.uv, select(attributes.uv * f32((frame.y & SAME_UV) != 0), attributes.second_uv, VERTEX_EXTRAS));
    out.third_uv = select(vec2f(0), attributes.third_uv, VERTEX_EXTRAS);
    out.color = select(vec4f(1), attributes.color, VERTEX_EXTRAS);
    @if(!DRAWABLE) if DEFORMED {
        let offsets = surface_offsets(load_deformation(record.deformation - 1), vertex.index - streams.first_vertex);
        out.color = max(out.color + offsets[0], vec4f(0));
        out.uv += offsets[1];
    }
    @if(DRAWABLE) {
        let placed = kind::place(drawable_instance(record, vertex, time), mesh_vertex(deformed, out));
        set_mesh_vertex(&deformed, &out, placed);
    }
    @if(DISPLACED) {
        apply_displacement(&deformed, &out, tint.data, time);
    }
    out.position = deformed_position(deformed);
    out.at = clip_position(out.position);
    out.normal = select(direction_or_zero(deformed.local[1] * cofactors(deformed.pose) * handedness), view.view_from_world[2].xyz, takes_no_light);
    out.normal_scale = abs(volume(deformed.pose)) / max(length(select(vec3f(0, 1, 0), deformed.local[1], has_normal) * cofactors(deformed.pose)), 1e-30);
    out.draw_order = vertex.instance.w;
    out.tangent = vec4f(direction_or_zero(vec4f(deformed.local[2], 0) * deformed.pose), tangent_sign * handedness);
    if TINTED {
        out.tint = pack_tint(tint);
    }
    @if(CUSTOM) {
        out.data = tint.data;
    }
    out.tags = record.tags | select(0, TAKES_NO_LIGHT, takes_no_light);
    out.base_color = material.color;
    out.emissive = material.emissive;
    out.factors = vec4f(material.metallic, material.roughness, record.reflectivity, record.environment_gain);
    @if(BINDING_ARRAYS) {
        out.textures = vec3u(material.textures[0], material.textures[1], material.textures[2]);
    }
    return out;
}
