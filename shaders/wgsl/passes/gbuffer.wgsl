// Draws instanced meshes into the G-buffer.

import specula::material::{is_cut_away, material_surface};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};
import specula::surface::{PackedSurface, pack_surface};

@if(BINDING_ARRAYS) enable wgpu_binding_array;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> PackedSurface {
    let surface = material_surface(in, front);
    if is_cut_away(surface) {
        discard;
    }
    return pack_surface(surface);
}
