// Draws instanced meshes into the G-buffer. Shadow maps use its vertex stage too.

import specula::material::{is_cut_away, material_surface};
import specula::mesh::{Varyings, Vertex, place_vertex};
import specula::surface::{PackedSurface, pack_surface};

@vertex
fn vertex(vertex: Vertex, @builtin(instance_index) instance: u32) -> Varyings {
    return place_vertex(vertex, instance);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> PackedSurface {
    let surface = material_surface(in, front);
    if is_cut_away(surface) {
        discard;
    }
    return pack_surface(surface);
}
