// Instanced meshes into packed surfaces, or into a shadow map by the same vertex code.

import specula::material::{is_cut_away, material_surface};
import specula::mesh::{Varyings, Vertex, place_vertex};
import specula::surface::pack_surface;

// A `PackedSurface`, with those last that a frame may do without.
struct Attachments {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) tags: vec2u,
    @location(3) emissive: vec4f,
}

@vertex
fn vertex(vertex: Vertex, @builtin(instance_index) instance: u32) -> Varyings {
    return place_vertex(vertex, instance);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Attachments {
    let surface = material_surface(in, front);
    if is_cut_away(surface) {
        discard;
    }
    let packed = pack_surface(surface);
    return Attachments(packed.albedo, packed.normal, packed.tags, packed.emissive);
}
