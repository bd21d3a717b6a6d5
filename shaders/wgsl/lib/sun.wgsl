// The directional light, and lookups in its cascaded shadow maps (CSM).

import specula::math::ramp;
import specula::pcf::{MIN_FACING, Receiver, pcf_3x3, receiver_depth, shadow_bias};

const CASCADES = 4;

// The cascades differ only in a scale and a shift, so each is a component of a vector.
struct Sunlight {
    // Rotates from world space to light space.
    axes: mat3x4f,
    // From light space to x, y and depth in each cascade.
    shifts: mat3x4f,
    scales: vec4f,
    toward: vec3f,
    // The resolution of a cascade.
    texels: f32,
    illuminance: vec3f,
    // The distance behind its caster at which a shadow has faded, in metres.
    fade: f32,
    // A map is cropped from its cascade. These are the cascade's centre in the map's texels, and the map's size.
    middle: vec2f,
    size: vec2f,
    depth_scale: f32,
}

var<uniform> sun: Sunlight;
var shadow_maps: texture_depth_2d_array;

// Whether the world has a sun, and whether its maps have been drawn.
override SUN = false;
override SUN_SHADOWS = false;
// Whether shadows fade. Then `shadow_maps` has a second, depth-peeled layer for each cascade, after their own.
override FADING_SHADOWS = false;

// Each cascade blends into the next between these distances from its centre.
const CASCADE_BLEND = vec2f(0.88, 0.98);

// The sun's visibility from a point of a surface: 0 in shadow, and 1 in light.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    if !SUN_SHADOWS {
        return 1;
    }
    let at = vec4f(position, 0) * sun.axes;
    let outward = max(abs(at.x * sun.scales + sun.shifts[0]), abs(at.y * sun.scales + sun.shifts[1]));
    let passed = smoothstep(vec4f(CASCADE_BLEND.x), vec4f(CASCADE_BLEND.y), outward);
    let remaining = vec4f(1, passed.x, passed.x * passed.y, passed.x * passed.y * passed.z);
    var weights = remaining * (1 - passed);
    var light = remaining.w * passed.w;
    if any(weights > vec4f(0)) {
        loop {
            let cascade = select(select(select(3u, 2u, weights.z > 0), 1u, weights.y > 0), 0u, weights.x > 0);
            let chosen = vec4f(vec4u(cascade) == vec4u(0, 1, 2, 3));
            light += dot(weights, chosen) * cascade_visibility(cascade, chosen, position, normal);
            weights *= 1 - chosen;
            continuing {
                break if !any(weights > vec4f(0));
            }
        }
    }
    return light;
}

// `chosen` is 1 in the cascade's component, and 0 in the others.
fn cascade_visibility(cascade: u32, chosen: vec4f, position: vec3f, normal: vec3f) -> f32 {
    let scale = vec3f(vec2f(dot(chosen, sun.scales)), sun.depth_scale);
    let texel = 2 / (scale.x * sun.texels);
    let facing = vec4f(normal, 0) * sun.axes;
    let slope = vec2f(-facing.x, facing.y) / max(facing.z, MIN_FACING) * texel * scale.z;
    let clip = vec4f(position + texel * shadow_bias(normal, sun.toward), 0) * sun.axes * scale + chosen * sun.shifts;
    let receiver = Receiver(cascade, sun.middle + clip.xy * vec2f(0.5, -0.5) * sun.texels, clip.z, slope);
    if FADING_SHADOWS {
        return pcf_fading(receiver, sun.fade * scale.z);
    }
    return pcf_3x3(shadow_maps, sun.size, receiver);
}

// The same kernel as `pcf_3x3`, for fading shadows. Each texel is as dark as the nearer of its two casters makes it.
fn pcf_fading(receiver: Receiver, fade: f32) -> f32 {
    let first = floor(receiver.at - 1.5);
    var darkness = 0.0;
    for (var tap = 0u; tap < 16; tap++) {
        let texel = first + vec2f(vec2u(tap % 4, tap / 4));
        let offset = texel + 0.5 - receiver.at;
        let weight = saturate(2 - abs(offset));
        let at = vec2u(clamp(texel, vec2f(0), sun.size - 1));
        let above = vec2f(textureLoad(shadow_maps, at, receiver.layer, 0), textureLoad(shadow_maps, at, receiver.layer + CASCADES, 0))
            - receiver_depth(receiver, offset);
        let nearest = select(above.x, above.y, above.y > 0);
        darkness += weight.x * weight.y * f32(nearest > 0) * (1 - ramp(0, 1, nearest / fade));
    }
    return 1 - darkness / 9;
}
