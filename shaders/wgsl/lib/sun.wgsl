// The sun, and its cascaded shadows.

import specula::math::ramp;
import specula::pcf::{LEAST_FACING, Receiver, depth_beside, filtered, lift};

const CASCADES = 4;

// The cascades differ only in a scale and a shift, so each is a component of a vector.
struct Sunlight {
    // Turns a direction of the world into the light's.
    axes: mat3x4f,
    // From there to x, y and depth in each cascade.
    shifts: mat3x4f,
    scales: vec4f,
    toward: vec3f,
    // Along the side of a cascade.
    texels: f32,
    illuminance: vec3f,
    // How far behind its caster a shadow has faded, in metres.
    fade: f32,
    // A map holds a part of its cascade: where the middle of the whole lies in it, and its size.
    middle: vec2f,
    size: vec2f,
    depth_scale: f32,
}

var<uniform> sun: Sunlight;
var shadow_maps: texture_depth_2d_array;

// Whether the world has a sun, and whether its maps have been drawn.
override SUN = false;
override SUN_SHADOWS = false;
// Whether shadows fade. Then `shadow_maps` has a peeled layer for each cascade, after their own.
override FADING_SHADOWS = false;

// Each cascade hands over to the next between these distances from its middle.
const HANDOVER = vec2f(0.88, 0.98);

// The share of the sun that reaches a point of a surface.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    if !SUN_SHADOWS {
        return 1;
    }
    let at = vec4f(position, 0) * sun.axes;
    let outward = max(abs(at.x * sun.scales + sun.shifts[0]), abs(at.y * sun.scales + sun.shifts[1]));
    let passed = smoothstep(vec4f(HANDOVER.x), vec4f(HANDOVER.y), outward);
    let open = vec4f(1, passed.x, passed.x * passed.y, passed.x * passed.y * passed.z);
    var shares = open * (1 - passed);
    var light = open.w * passed.w;
    if any(shares > vec4f(0)) {
        loop {
            let cascade = select(select(select(3u, 2u, shares.z > 0), 1u, shares.y > 0), 0u, shares.x > 0);
            let chosen = vec4f(vec4u(cascade) == vec4u(0, 1, 2, 3));
            light += dot(shares, chosen) * lit_in(cascade, chosen, position, normal);
            shares *= 1 - chosen;
            continuing {
                break if !any(shares > vec4f(0));
            }
        }
    }
    return light;
}

// `chosen` is 1 in the cascade's component, and 0 in the others.
fn lit_in(cascade: u32, chosen: vec4f, position: vec3f, normal: vec3f) -> f32 {
    let scale = vec3f(vec2f(dot(chosen, sun.scales)), sun.depth_scale);
    let texel = 2 / (scale.x * sun.texels);
    let facing = vec4f(normal, 0) * sun.axes;
    let slope = vec2f(-facing.x, facing.y) / max(facing.z, LEAST_FACING) * texel * scale.z;
    let clip = vec4f(position + texel * lift(normal, sun.toward), 0) * sun.axes * scale + chosen * sun.shifts;
    let receiver = Receiver(cascade, sun.middle + clip.xy * vec2f(0.5, -0.5) * sun.texels, clip.z, slope);
    if FADING_SHADOWS {
        return faded(receiver, sun.fade * scale.z);
    }
    return filtered(shadow_maps, sun.size, receiver);
}

// The same box as `filtered`. Each texel is as dark as the nearer of its two casters makes it.
fn faded(receiver: Receiver, fade: f32) -> f32 {
    let first = floor(receiver.at - 1.5);
    var darkness = 0.0;
    for (var tap = 0u; tap < 16; tap++) {
        let texel = first + vec2f(vec2u(tap % 4, tap / 4));
        let offset = texel + 0.5 - receiver.at;
        let weight = saturate(2 - abs(offset));
        let at = vec2u(clamp(texel, vec2f(0), sun.size - 1));
        let above = vec2f(textureLoad(shadow_maps, at, receiver.layer, 0), textureLoad(shadow_maps, at, receiver.layer + CASCADES, 0))
            - depth_beside(receiver, offset);
        let nearest = select(above.x, above.y, above.y > 0);
        darkness += weight.x * weight.y * f32(nearest > 0) * (1 - ramp(0, 1, nearest / fade));
    }
    return 1 - darkness / 9;
}
