// Vertex deformation: morph targets in object space, then skinning in place of the pose, then wind in world space.

import specula::math::PI;

// A wind at this frame's time. Angles are in turns.
struct Wave {
    swing: vec3f,
    phase: f32,
    lag: vec3f,
    ripples: f32,
}

struct Deformation {
    wave: Wave,
    skinned: u32,
    first_joint: u32,
    // The start and the end of its part of `morphs`.
    morphs: vec2u,
    // The least and the greatest corner of the deformed vertices, in world space.
    bounds: mat2x3f,
}

struct Morph {
    number: u32,
    weight: f32,
}

// One mesh's skinning, wind and morph data.
struct Streams {
    // The place of its first vertex in the geometry pool.
    first_vertex: u32,
    // Each vertex has this many, from word 0: a weight in the low half of a word, and a joint in the high half.
    influences: u32,
    // The start of the wind data: for each vertex, a weight and its gradient.
    sway: u32,
    // The start of the morph targets' headers. Each has four offsets: of its rank table, and of its
    // positions, normals and tangents, or 0 for a list that it lacks.
    targets: u32,
    // The start of a word for each morph target, or 0 if none changes colours or coordinates. The word is the start
    // of those offsets, 8 floats a vertex, or 0.
    surfaces: u32,
    words: array<u32>,
}

// The frame's `Deformation`s, joint matrices and `Morph`s, in one buffer to save bindings.
struct Deformations {
    first_joint_row: u32,
    first_morph_row: u32,
    rows: array<vec4u>,
}

var<storage> deformations: Deformations;
@group(3) @binding(0) var<storage> streams: Streams;

fn matrix_at(row: u32) -> mat3x4f {
    return mat3x4f(bitcast<vec4f>(deformations.rows[row]), bitcast<vec4f>(deformations.rows[row + 1]), bitcast<vec4f>(deformations.rows[row + 2]));
}

fn load_deformation(index: u32) -> Deformation {
    let wave = matrix_at(5 * index);
    let rest = deformations.rows[5 * index + 2];
    let bounds = matrix_at(5 * index + 2);
    return Deformation(Wave(wave[0].xyz, wave[0].w, wave[1].xyz, wave[1].w), rest.x, rest.y, rest.zw, mat2x3f(bounds[1].xyz, bounds[2].xyz));
}

// The number by which sticky decals name a deformed instance, or 0. It lies in the padding of the bounds.
fn load_receiver(index: u32) -> u32 {
    return u32(matrix_at(5 * index + 2)[1].w);
}

fn load_joint(index: u32) -> mat3x4f {
    return matrix_at(deformations.first_joint_row + 3 * index);
}

fn load_morph(index: u32) -> Morph {
    let pair = deformations.rows[deformations.first_morph_row + index / 2];
    let morph = select(pair.xy, pair.zw, index % 2 == 1);
    return Morph(morph.x, bitcast<f32>(morph.y));
}

fn stream_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(streams.words[at], streams.words[at + 1], streams.words[at + 2]));
}

// The morph targets' summed offsets of a vertex's position, normal and tangent.
fn morph_offsets(deformation: Deformation, vertex: u32) -> mat3x3f {
    var sum = mat3x3f();
    for (var i = deformation.morphs.x; i < deformation.morphs.y; i++) {
        let morph = load_morph(i);
        let header = streams.targets + 4 * morph.number;
        // Targets are sparse. Each 32 vertices have a mask of the moved ones, and the row of the first of those.
        let block = streams.words[header] + 2 * (vertex / 32);
        let mask = streams.words[block];
        let bit = 1u << (vertex % 32);
        if (mask & bit) == 0 {
            continue;
        }
        let row = streams.words[block + 1] + countOneBits(mask & (bit - 1));
        let offsets = mat3x3f(morph_offset(header + 1, row), morph_offset(header + 2, row), morph_offset(header + 3, row));
        sum += offsets * morph.weight;
    }
    return sum;
}

// The morph targets' summed offsets of a vertex's colour, and of its two sets of coordinates.
fn surface_offsets(deformation: Deformation, vertex: u32) -> mat2x4f {
    var sum = mat2x4f();
    for (var i = deformation.morphs.x; i < select(deformation.morphs.y, 0, streams.surfaces == 0); i++) {
        let morph = load_morph(i);
        let start = streams.words[streams.surfaces + morph.number];
        if start != 0 {
            sum += mat2x4f(stream_vector4(start + 8 * vertex), stream_vector4(start + 8 * vertex + 4)) * morph.weight;
        }
    }
    return sum;
}

fn stream_vector4(at: u32) -> vec4f {
    return vec4f(stream_vector(at), bitcast<f32>(streams.words[at + 3]));
}

fn morph_offset(start_at: u32, row: u32) -> vec3f {
    let start = streams.words[start_at];
    if start == 0 {
        return vec3f(0);
    }
    return stream_vector(start + 3 * row);
}

fn skinned_pose(deformation: Deformation, vertex: u32, rigid: mat3x4f) -> mat3x4f {
    if deformation.skinned == 0 {
        return rigid;
    }
    var sum = mat3x4f();
    var whole = 0.0;
    for (var i = 0u; i < streams.influences; i++) {
        let word = streams.words[vertex * streams.influences + i];
        let weight = f32(word & 0xffff);
        sum += load_joint(deformation.first_joint + (word >> 16)) * weight;
        whole += weight;
    }
    return sum * (1 / whole);
}

// The pose of a vertex in the wind. It is the bend to first order, so it turns normals and tangents too.
fn swayed_pose(wave: Wave, vertex: u32, position: vec3f, pose: mat3x4f) -> mat3x4f {
    if all(wave.swing == vec3f(0)) {
        return pose;
    }
    let weight = bitcast<f32>(streams.words[streams.sway + 4 * vertex]);
    let weight_gradient = stream_vector(streams.sway + 4 * vertex + 1);
    let angle = 2 * PI * fract(wave.phase - dot(wave.lag, vec4f(position, 1) * pose) - wave.ripples * weight);
    let angle_gradient = -2 * PI * ((pose * wave.lag).xyz + wave.ripples * weight_gradient);
    // The vertex moves by `swing * weight * sin(angle)`.
    let gradient = weight_gradient * sin(angle) + angle_gradient * (weight * cos(angle));
    let bend = vec4f(gradient, weight * sin(angle) - dot(gradient, position));
    return pose + mat3x4f(bend * wave.swing.x, bend * wave.swing.y, bend * wave.swing.z);
}
