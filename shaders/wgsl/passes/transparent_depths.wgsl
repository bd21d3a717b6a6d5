// The first pass of OIT: keeps the nearest depth keys of each pixel, by an insertion sort of atomic maxima.

import specula::k_buffer::{in_k_buffer, key_count, key_index};
import specula::material::material_surface;
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};
import specula::transparent_fragment::{coverage_of, depth_error, depth_key, own_list};

var opaque_depth: texture_depth_2d;
var<storage, read_write> sorted_keys: array<atomic<u32>>;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) {
    let pixel = vec2u(in.at.xy);
    let coverage = coverage_of(in, material_surface(in, front));
    // A shader with side effects runs before the depth test, so it must make that test itself.
    let is_visible = bitcast<u32>(in.at.z) + depth_error(in.at.z) >= bitcast<u32>(textureLoad(opaque_depth, pixel, 0));
    var key = depth_key(in, front);
    let count = key_count(own_list());
    if coverage > 0 && is_visible && in_k_buffer(pixel) && key > atomicLoad(&sorted_keys[key_index(pixel, own_list(), count - 1)]) {
        for (var place = 0u; place < count && key != 0; place++) {
            key = min(key, atomicMax(&sorted_keys[key_index(pixel, own_list(), place)], key));
        }
    }
}
