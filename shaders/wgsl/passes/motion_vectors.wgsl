// Motion vectors of meshes: places each vertex by this frame's record and by the last frame's.

import specula::material::material_surface;
import specula::mesh::{MeshRecord, Varyings, VertexAttributes, VertexPosition, deform_by, deformed_position, place_by, place_vertex, records};
import specula::motion::{motion_between, pack_motion};
import specula::tint::unpack_tint;
import specula::view::view;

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
    var record = records[vertex.instance.x];
    if number > 0 {
        record = previous_records[number - 1];
    }
    var previous = select(placed.position, deformed_position(deform_by(record, vertex, vec3f(0), vec3f(0))), number > 0);
    @if(DISPLACED || DRAWABLE) previous = place_by(record, vertex, attributes, view.previous_time).position;
    // Neither alpha nor transmission needs the tangent, so the displacement takes its place.
    placed.tangent = vec4f(previous - placed.position, 0);
    return placed;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec2u {
    var motion = motion_between(in.position, in.position + in.tangent.xyz);
    if TRANSPARENT {
        let surface = material_surface(in, front);
        motion.share = surface.alpha * unpack_tint(in.tint).opacity * max(1 - surface.transmission, GLASS_SHARE);
        if motion.share < 0.01 {
            discard;
        }
    }
    return pack_motion(motion);
}
