// Lookups in an IBL atlas: that of the probes, or that of the sky.

import specula::cube_maps::{map_position, tile_corner};
import specula::environment_data::environment;
import specula::response::linear;

const PROBE_TILES = 1;

var probe_atlas: texture_2d_array<f32>;

fn corner_of(kind: u32, tile: u32) -> vec2f {
    return vec2f(tile_corner(tile, environment.probes.tiles[kind].columns, environment.probes.tiles[kind].size));
}

fn sample_map(atlas: texture_2d_array<f32>, corner: vec2f, layer: u32, map: vec4f, direction: vec3f) -> vec4f {
    let texel = corner + map.xy + map_position(direction, map.z);
    return textureSampleLevel(atlas, linear, texel / vec2f(textureDimensions(atlas)), layer, 0);
}
