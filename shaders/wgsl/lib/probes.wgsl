// Reflection probes and the probe grid: blending, box projection (parallax correction), and prefiltered lookups.

import specula::environment_data::{Probe, environment, single_probe};
import specula::math::ramp;
import specula::probe_atlas::{PROBE_TILES, corner_of, probe_atlas, sample_map};
import specula::probe_visibility::{along_sight, probe_visibility};

const SKY_TILES = 0;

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

// Trilinear interpolation of the eight grid probes around a point, each weighted by its visibility.
//
// Where those leave too little weight, further rounds of eight make up for it. The second is one cell farther along the
// normal. The last two serve corners and the backs of furniture, by points on the line of sight, which share their room.
fn grid_light(lobe: Lobe) -> vec3f {
    // The total weight that each round aims at.
    const TARGETS = vec4f(1, 0.5, 0.25, 0.1);
    // The weight of a hidden probe of the first round. It counts only if no round finds a probe.
    const LAST_RESORT = 1e-9;
    let counts = environment.probes.grid_counts;
    let spacing = environment.probes.grid_spacing;
    var view_bias = along_sight(lobe.position, 0.2 * length(spacing)) - lobe.position;
    var light = vec4f(0);
    var point = lobe.position;
    var center = lobe.position;
    var share = TARGETS[0];
    for (var step = 0u; share > 0; step++) {
        let grid_position = clamp((center - environment.probes.grid_origin) / spacing, vec3f(0), vec3f(counts - 1));
        let cell = vec3u(grid_position) + ((vec3u(step) >> vec3u(0, 1, 2)) & vec3u(1));
        let axis_weights = saturate(1 - abs(grid_position - vec3f(cell)));
        let weight = share * axis_weights.x * axis_weights.y * axis_weights.z;
        if weight > 0 {
            let index = environment.probes.singles + cell.x + counts.x * (cell.y + counts.y * cell.z);
            let offset = point - (environment.probes.grid_origin + spacing * vec3f(cell));
            let visibility = probe_visibility(index, offset, view_bias, lobe.normal, select(0, LAST_RESORT, step < 8));
            if visibility > 0 {
                light += vec4f(sample_probe(index, lobe), 1) * weight * visibility;
            }
        }
        if step % 8 == 7 {
            let is_next = vec3f(vec3u(step / 8) == vec3u(0, 1, 2));
            share = dot(is_next, TARGETS.yzw) - light.a;
            point = along_sight(lobe.position, dot(is_next, vec3f(0, 0.3, 0.8)) * length(spacing));
            view_bias = vec3f(0);
            center = point + lobe.normal * spacing * is_next.x;
        }
    }
    return light.rgb / max(light.a, 1e-30);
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
    let corner = corner_of(kind, tile);
    let last = environment.probes.tiles[kind].diffuse;
    if lobe.diffuse {
        return sample_map(atlas, corner, layer, environment.probes.tiles[kind].maps[last], direction).rgb;
    }
    let doublings = lobe.alpha / environment.probes.tiles[kind].maps[1].w;
    let level = select(1 + log2(max(doublings, 1)), doublings, doublings < 1);
    let finer = min(u32(level), last - 2);
    return mix(
        sample_map(atlas, corner, layer, environment.probes.tiles[kind].maps[finer], direction).rgb,
        sample_map(atlas, corner, layer, environment.probes.tiles[kind].maps[finer + 1], direction).rgb,
        level - f32(finer),
    );
}
