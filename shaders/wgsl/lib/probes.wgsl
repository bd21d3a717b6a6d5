// Reflection probes and the probe grid: blending, box projection (parallax correction), and lookups in the IBL atlas.

import specula::cube_maps::{map_position, tile_corner};
import specula::environment_data::{Probe, environment, single_probe};
import specula::math::ramp;
import specula::response::linear;

const SKY_TILES = 0;
const PROBE_TILES = 1;

var probe_atlas: texture_2d_array<f32>;

override PROBES = false;

// The directions over which a point of a surface gathers light.
struct Lobe {
    position: vec3f,
    normal: vec3f,
    direction: vec3f,
    alpha: f32,
    diffuse: bool,
}

// The probes' radiance times their coverage, and that coverage. The sky fills the rest.
//
// Probes with a box come first, with the coverage of the one that contains the point best. Among them, smaller boxes
// weigh more. The grid and the probes with no box share the rest, by inverse squared distance.
fn probe_light(lobe: Lobe) -> vec4f {
    var boxed = vec4f(0);
    var unboxed = vec4f(0);
    var box_coverage = 0.0;
    for (var index = 0u; index < environment.probes.singles; index++) {
        let probe = single_probe(index);
        let offset = lobe.position - probe.position;
        let inside = box_influence(probe, lobe);
        let weight = select(inside * inside / probe.volume, 1 / (dot(offset, offset) + 0.01), probe.volume == 0);
        if weight > 0 {
            let light = vec4f(sample_probe(index, box_projected(probe, lobe)), 1) * weight;
            if probe.volume == 0 { unboxed += light; } else { boxed += light; }
            box_coverage = max(box_coverage, inside);
        }
    }
    if environment.probes.grid_counts.x > 0 {
        unboxed += vec4f(grid_light(lobe), 1) * (12 / dot(environment.probes.grid_spacing, environment.probes.grid_spacing));
    }
    let light = mix(unboxed / max(unboxed.a, 1e-30), boxed / max(boxed.a, 1e-30), box_coverage);
    return vec4f(light.rgb, light.a * (environment.probes.weights.x + environment.probes.weights.y));
}

// A probe's influence: 1 in its box, and fading outside. The point is moved off its surface, so that a wall belongs
// to the room that it faces.
fn box_influence(probe: Probe, lobe: Lobe) -> f32 {
    let outside = (abs(vec4f(lobe.position + lobe.normal * probe.blend * 0.5, 1) * probe.box_from_world) - 1) * probe.sharpness;
    let on_surface = (abs(vec4f(lobe.position, 1) * probe.box_from_world) - 1) * probe.sharpness;
    let distance = select(length(max(outside, vec3f(0))), 0, all(on_surface < vec3f(-0.02)));
    return select(1 - ramp(0, 1, distance), 0, probe.volume == 0);
}

// Box projection: the lobe in which the probe sees the patch of its box that a reflection hits.
fn box_projected(probe: Probe, lobe: Lobe) -> Lobe {
    if probe.volume == 0 || lobe.diffuse {
        return lobe;
    }
    let start = clamp(vec4f(lobe.position, 1) * probe.box_from_world, vec3f(-1), vec3f(1));
    let box_direction = vec4f(lobe.direction, 0) * probe.box_from_world;
    let exits = (1 - start * sign(box_direction)) / max(abs(box_direction), vec3f(1e-12));
    let hit_distance = min(min(exits.x, exits.y), exits.z);
    let to_hit = lobe.position + lobe.direction * (hit_distance + 1e-4) - probe.position;
    // The wider a lobe, the less it meets the box at one point.
    let from_probe = mix(vec4f(to_hit, hit_distance) / length(to_hit), vec4f(lobe.direction, 1), lobe.alpha);
    return Lobe(lobe.position, lobe.normal, from_probe.xyz + lobe.direction * 1e-4, saturate(lobe.alpha * from_probe.w), false);
}

// Trilinear interpolation of the eight grid probes around a point.
fn grid_light(lobe: Lobe) -> vec3f {
    let counts = environment.probes.grid_counts;
    let grid_position = clamp((lobe.position - environment.probes.grid_origin) / environment.probes.grid_spacing, vec3f(0), vec3f(counts - 1));
    var light = vec3f(0);
    for (var corner = 0u; corner < 8; corner++) {
        let cell = vec3u(grid_position) + ((vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1));
        let axis_weights = saturate(1 - abs(grid_position - vec3f(cell)));
        let weight = axis_weights.x * axis_weights.y * axis_weights.z;
        if weight > 0 {
            let index = environment.probes.singles + cell.x + counts.x * (cell.y + counts.y * cell.z);
            light += sample_probe(index, lobe) * weight;
        }
    }
    return light;
}

// Crossfades the last two bake iterations.
fn sample_probe(index: u32, lobe: Lobe) -> vec3f {
    var light = vec3f(0);
    for (var iteration = 0u; iteration < 1 + u32(environment.probes.weights.y > 0); iteration++) {
        light += sample_tile(probe_atlas, PROBE_TILES, index, environment.probes.layers[iteration], lobe.direction, lobe) * environment.probes.gains[iteration];
    }
    return light;
}

// Samples the irradiance map, or blends the two prefiltered maps nearest to the lobe's alpha.
fn sample_tile(atlas: texture_2d_array<f32>, kind: u32, tile: u32, layer: u32, direction: vec3f, lobe: Lobe) -> vec3f {
    let corner = vec2f(tile_corner(tile, environment.probes.tiles[kind].columns, environment.probes.tiles[kind].size));
    let last = environment.probes.tiles[kind].diffuse;
    if lobe.diffuse {
        return sample_map(atlas, corner, layer, environment.probes.tiles[kind].maps[last], direction);
    }
    let doublings = lobe.alpha / environment.probes.tiles[kind].maps[1].w;
    let level = select(1 + log2(max(doublings, 1)), doublings, doublings < 1);
    let finer = min(u32(level), last - 2);
    return mix(
        sample_map(atlas, corner, layer, environment.probes.tiles[kind].maps[finer], direction),
        sample_map(atlas, corner, layer, environment.probes.tiles[kind].maps[finer + 1], direction),
        level - f32(finer),
    );
}

fn sample_map(atlas: texture_2d_array<f32>, corner: vec2f, layer: u32, map: vec4f, direction: vec3f) -> vec3f {
    let texel = corner + map.xy + map_position(direction, map.z);
    return textureSampleLevel(atlas, linear, texel / vec2f(textureDimensions(atlas)), layer, 0).rgb;
}
