// Depth peeling of the sun's shadow map: draws the casters that lie behind its first layer.

import specula::material::{is_cut_away, material_surface};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};

var first_layer: texture_depth_2d;
// In depth units. A surface this close behind the first layer is part of it, as the underside of a roof is.
var<uniform> thickness: f32;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) {
    if is_cut_away(material_surface(in, front)) || in.at.z > textureLoad(first_layer, vec2u(in.at.xy), 0) - thickness {
        discard;
    }
}
