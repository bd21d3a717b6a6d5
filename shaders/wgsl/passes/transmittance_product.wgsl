// Accumulates all transparent casters of a light in any order: blending multiplies colours, and keeps the greatest alpha.

import specula::mesh::{Varyings, VertexAttributes, VertexPosition};
import specula::transmittance_maps::THICKNESS_SCALE;
import specula::transparent_caster::{caster_transmittance, place_caster};

struct Factors {
    // The transmittance, and the depth behind the nearest caster as a `CasterStack` stores its thickness.
    @location(0) product: vec4f,
    // A half, so that the product's exponent counts the casters.
    @location(1) count: vec4f,
}

var nearest_depth: texture_depth_2d;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_caster(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Factors {
    let nearest = max(textureLoad(nearest_depth, vec2u(in.at.xy), 0), 1e-30);
    return Factors(vec4f(caster_transmittance(in, front), saturate(1 - in.at.z / nearest) * THICKNESS_SCALE), vec4f(0.5));
}
