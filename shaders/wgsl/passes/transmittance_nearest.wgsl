// Finds the transparent caster that is nearest to a light, by the depth test.

import specula::mesh::{Varyings, VertexAttributes, VertexPosition};
import specula::transparent_caster::{caster_transmittance, place_caster};

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_caster(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(caster_transmittance(in, front), 1);
}
