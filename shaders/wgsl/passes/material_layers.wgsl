// The G-buffer pass for material layers: draws the meshes that have any again, at equal depth.

import specula::finish::{pack_first_half, pack_second_half};
import specula::material::material_surface;
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};

override SECOND_HALF = false;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    let surface = material_surface(in, front);
    return select(pack_first_half(surface), pack_second_half(surface), SECOND_HALF);
}
