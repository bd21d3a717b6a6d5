// The casters of all lamps into one atlas. Each map is a viewport, and each instance knows its map.

import specula::material::{is_cut_away, material_surface};
import specula::mesh::{Varyings, Vertex, place_vertex};

var<storage> clip_from_worlds: array<mat4x4f>;
var<storage> map_of_instance: array<u32>;

@vertex
fn vertex(vertex: Vertex, @builtin(instance_index) instance: u32) -> Varyings {
    var placed = place_vertex(vertex, instance);
    placed.at = clip_from_worlds[map_of_instance[instance]] * vec4f(placed.position, 1);
    return placed;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) {
    if is_cut_away(material_surface(in, front)) {
        discard;
    }
}
