// The sun, and its cascaded shadows.

import specula::math::ramp;

const CASCADES = 4;

struct Sunlight {
    clip_from_world: array<mat3x4f, CASCADES>,
    toward: vec3f,
    // 0 with no shadows.
    cascades: u32,
    illuminance: vec3f,
}

var<uniform> sun: Sunlight;
var shadow_maps: texture_depth_2d_array;
var shadow_sampler: sampler_comparison;

// Each cascade hands over to the next between these distances from its middle.
const HANDOVER = vec2f(0.88, 0.98);
// In texels: enough to clear the four that one lookup compares with.
const LIFT = 1.5;

// The share of the sun that reaches a point of a surface.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    var light = 0.0;
    var open = 1.0;
    for (var cascade = 0u; cascade < sun.cascades && open > 0; cascade++) {
        let at = abs((vec4f(position, 1) * sun.clip_from_world[cascade]).xy);
        let share = open * (1 - ramp(HANDOVER.x, HANDOVER.y, max(at.x, at.y)));
        if share > 0 {
            light += share * filtered(cascade, position, normal);
            open -= share;
        }
    }
    return light + open;
}

// 3 x 3 bilinear comparisons. Each rises toward the sun as the surface's own plane does, and also where
// that falls: there it may have run into another surface, as at the foot of a wall.
fn filtered(cascade: u32, position: vec3f, normal: vec3f) -> f32 {
    let clip_from_world = sun.clip_from_world[cascade];
    let texels = f32(textureDimensions(shadow_maps).x);
    let scale = vec3f(length(clip_from_world[0].xyz), length(clip_from_world[1].xyz), length(clip_from_world[2].xyz));
    let texel = 2 / (scale.x * texels);

    let facing = (vec4f(normal, 0) * clip_from_world) / scale;
    let slope = vec2f(-facing.x, facing.y) / max(facing.z, 0.15) * texel * scale.z;
    // Lifting along the normal clears the surface itself, and toward the sun one that meets it.
    let lift = texel * (normal * (0.25 + LIFT * length(facing.xy)) + sun.toward * LIFT);
    let clip = vec4f(position + lift, 1) * clip_from_world;
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;

    var sum = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2i(tap % 3, tap / 3) - 1);
        let depth = max(clip.z + abs(dot(slope, offset)), 0);
        sum += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset / texels, cascade, depth);
    }
    return sum / 9;
}
