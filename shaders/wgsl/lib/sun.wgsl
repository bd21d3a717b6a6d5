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
    if sun.cascades == 0 {
        return 1;
    }
    // Finding the first cascade is a loop of its own, so that the costly one nearly always runs once.
    var cascade = 0u;
    var share = share_of(0, position);
    while share == 0 && cascade + 1 < sun.cascades {
        cascade++;
        share = share_of(cascade, position);
    }
    var light = 0.0;
    var open = 1.0;
    loop {
        light += open * share * filtered(cascade, position, normal);
        open *= 1 - share;
        cascade++;
        continuing {
            share = share_of(min(cascade, CASCADES - 1), position);
            break if open == 0 || cascade >= sun.cascades;
        }
    }
    return light + open;
}

fn share_of(cascade: u32, position: vec3f) -> f32 {
    let at = abs((vec4f(position, 1) * sun.clip_from_world[cascade]).xy);
    return 1 - ramp(HANDOVER.x, HANDOVER.y, max(at.x, at.y));
}

// The lit share of a box three texels wide.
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

    // Along each axis the box weighs four texels by 1 - f, 1, 1 and f, and one lookup takes two of them.
    let f = fract(uv * texels - 0.5);
    let weights = vec4f(2 - f, 1 + f);
    let offsets = vec4f(1 / (2 - f) - 1 - f, 1 - f + f / (1 + f));
    let lookup = Lookup(cascade, uv, clip.z, slope, texels);
    return (weights.x * (weights.y * compare(lookup, offsets.xy) + weights.w * compare(lookup, offsets.xw))
        + weights.z * (weights.y * compare(lookup, offsets.zy) + weights.w * compare(lookup, offsets.zw))) / 9;
}

struct Lookup {
    cascade: u32,
    uv: vec2f,
    depth: f32,
    // Of the surface, in depth for each texel.
    slope: vec2f,
    texels: f32,
}

// The depth rises toward the sun as the surface's own plane does, and also where that falls: there
// it may have run into another surface, as at the foot of a wall.
fn compare(lookup: Lookup, offset: vec2f) -> f32 {
    let depth = max(lookup.depth + abs(dot(lookup.slope, offset)), 0);
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, lookup.uv + offset / lookup.texels, lookup.cascade, depth);
}
