// The sun, and its cascaded shadows.

import specula::math::ramp;
import specula::shadow::{LEAST_FACING, Receiver, depth_beside, filtered, lift};

const CASCADES = 4;

struct Sunlight {
    clip_from_world: array<mat3x4f, CASCADES>,
    toward: vec3f,
    // 0 with no shadows.
    cascades: u32,
    illuminance: vec3f,
    // How far behind its caster a shadow has faded, in metres.
    fade: f32,
}

var<uniform> sun: Sunlight;
var shadow_maps: texture_depth_2d_array;

// Whether shadows fade. Then `shadow_maps` has a peeled layer for each cascade, after their own.
override FADING_SHADOWS = false;

// Each cascade hands over to the next between these distances from its middle.
const HANDOVER = vec2f(0.88, 0.98);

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
        light += open * share * lit_in(cascade, position, normal);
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

fn lit_in(cascade: u32, position: vec3f, normal: vec3f) -> f32 {
    let clip_from_world = sun.clip_from_world[cascade];
    let texels = f32(textureDimensions(shadow_maps).x);
    let scale = vec3f(length(clip_from_world[0].xyz), length(clip_from_world[1].xyz), length(clip_from_world[2].xyz));
    let texel = 2 / (scale.x * texels);

    let facing = (vec4f(normal, 0) * clip_from_world) / scale;
    let slope = vec2f(-facing.x, facing.y) / max(facing.z, LEAST_FACING) * texel * scale.z;
    let clip = vec4f(position + texel * lift(normal, sun.toward), 1) * clip_from_world;
    let receiver = Receiver(cascade, (clip.xy * vec2f(0.5, -0.5) + 0.5) * texels, clip.z, slope);
    if FADING_SHADOWS {
        return faded(receiver, sun.fade * scale.z);
    }
    return filtered(shadow_maps, receiver);
}

// The same box as `filtered`. Each texel is as dark as the nearer of its two casters makes it.
fn faded(receiver: Receiver, fade: f32) -> f32 {
    let first = floor(receiver.at - 1.5);
    var darkness = 0.0;
    for (var tap = 0u; tap < 16; tap++) {
        let texel = first + vec2f(vec2u(tap % 4, tap / 4));
        let offset = texel + 0.5 - receiver.at;
        let weight = saturate(2 - abs(offset));
        let at = vec2u(clamp(texel, vec2f(0), vec2f(textureDimensions(shadow_maps) - 1)));
        let above = vec2f(textureLoad(shadow_maps, at, receiver.layer, 0), textureLoad(shadow_maps, at, receiver.layer + CASCADES, 0))
            - depth_beside(receiver, offset);
        let nearest = select(above.x, above.y, above.y > 0);
        darkness += weight.x * weight.y * f32(nearest > 0) * (1 - ramp(0, 1, nearest / fade));
    }
    return 1 - darkness / 9;
}
