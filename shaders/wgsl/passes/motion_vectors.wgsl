// Motion vectors of meshes: places each vertex by this frame's record and by the last frame's.

import specula::material::material_surface;
import specula::mesh::{MeshRecord, Varyings, VertexAttributes, VertexPosition, deform_by, deformed_position, place_vertex};
import specula::motion::{motion_between, pack_motion};

// For each record up to the last that moved: 1 + its index in `previous_records`, or 0.
var<storage> previous_numbers: array<u32>;
var<storage> previous_records: array<MeshRecord>;

override TRANSPARENT: bool;

// About the share of clear glass in a pixel's colour, by its reflections.
const GLASS_SHARE = 0.1;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    var placed = place_vertex(vertex, attributes);
    let number = select(0, previous_numbers[vertex.instance.x], vertex.instance.x < arrayLength(&previous_numbers));
    let previous = deformed_position(deform_by(previous_records[max(number, 1) - 1], vertex, vec3f(0), vec3f(0)));
    // Neither alpha nor transmission needs the tangent, so the displacement takes its place.
    placed.tangent = vec4f(select(vec3f(0), previous - placed.position, number > 0), 0);
    return placed;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec2u {
    var motion = motion_between(in.position, in.position + in.tangent.xyz);
    if TRANSPARENT {
        let surface = material_surface(in, front);
        motion.share = surface.alpha * max(1 - surface.transmission, GLASS_SHARE);
        if motion.share < 0.01 {
            discard;
        }
    }
    return pack_motion(motion);
}
