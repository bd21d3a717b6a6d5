// Transmittance maps: the coloured shadows of transparent casters, laid out as the shadow maps are, at half their size.
//
// A texel has the nearest caster exactly. The others are taken as evenly spaced, from there to the farthest.

import specula::pcf::{Receiver, is_deep_layer};

struct CasterStack {
    // The nearest caster's depth and transmittance.
    depth: f32,
    first: vec3f,
    // The transmittance of all the others, and one over their number.
    rest: vec3f,
    spacing: f32,
    // The depth from the nearest to the farthest, as a fraction of `depth`.
    thickness: f32,
}

var transmittance_maps: texture_2d_array<u32>;

// Whether any map has been drawn.
override TRANSPARENT_CASTERS = false;
// A pixel may have many transparent layers, so each takes only a bilinear lookup.
override TRANSPARENT_RECEIVER = false;

// Set for a soft sprite, which takes no transparent shadows. Inside a cloud of them, the even spacing would jump at the
// faint rim of each, and leave hard-edged blotches.
var<private> is_soft_sprite = false;

// A shadow map's texels along the side of one of these.
const TRANSMITTANCE_TEXEL = 2.0;
// A thickness is stored times this, to stay among the normal half floats.
const THICKNESS_SCALE = 4096.0;

fn pack_stack(stack: CasterStack) -> vec4u {
    return vec4u(
        bitcast<u32>(stack.depth),
        pack2x16float(vec2f(stack.thickness * THICKNESS_SCALE, stack.spacing)),
        pack4x8unorm(vec4f(sqrt(stack.first), 0)),
        pack4x8unorm(vec4f(sqrt(stack.rest), 0)),
    );
}

fn unpack_stack(texel: vec4u) -> CasterStack {
    let extent = unpack2x16float(texel.y);
    let first = unpack4x8unorm(texel.z).rgb;
    let rest = unpack4x8unorm(texel.w).rgb;
    return CasterStack(bitcast<f32>(texel.x), first * first, rest * rest, extent.y, extent.x / THICKNESS_SCALE);
}

// The light that transparent casters let through to a receiver. `map` is 1 + the layer, or 0 for no such casters.
fn transmittance_to(receiver: Receiver, map: u32) -> vec3f {
    if !TRANSPARENT_CASTERS || map == 0 || is_soft_sprite {
        return vec3f(1);
    }
    let at = receiver.at / TRANSMITTANCE_TEXEL - 0.5;
    if is_deep_layer {
        return through_texel(receiver, map - 1, round(at));
    }
    // A quadratic B-spline, since a bilinear filter shows these coarse texels as steps.
    let side = select(3u, 2u, TRANSPARENT_RECEIVER);
    let first = select(round(at) - 1, floor(at), TRANSPARENT_RECEIVER);
    var transmittance = vec3f(0);
    var tap = 0u;
    loop {
        let texel = first + vec2f(vec2u(tap % side, tap / side));
        let away = abs(texel - at);
        let spline = select(0.5 * (1.5 - away) * (1.5 - away), 0.75 - away * away, away < vec2f(0.5));
        let weights = select(spline, 1 - away, TRANSPARENT_RECEIVER);
        transmittance += weights.x * weights.y * through_texel(receiver, map - 1, texel);
        continuing {
            tap++;
            break if tap == side * side;
        }
    }
    return transmittance;
}

fn through_texel(receiver: Receiver, layer: u32, texel: vec2f) -> vec3f {
    let last = vec2f(textureDimensions(transmittance_maps)) - 1;
    let stack = unpack_stack(textureLoad(transmittance_maps, vec2u(clamp(texel, vec2f(0), last)), layer, 0));
    let plane = dot(receiver.slope, (texel + 0.5) * TRANSMITTANCE_TEXEL - receiver.at);
    let behind = (stack.depth - receiver.depth) * receiver.height_per_depth - plane;
    let thickness = stack.thickness * stack.depth * receiver.height_per_depth;
    // A receiver within the stack is taken for one of its casters, and does not shadow itself.
    let past_last = (behind - thickness) / (receiver.bias + 0.002 * thickness);
    let unpassed = select(select(2.0, 1.0, past_last > -1), 0, past_last > 1) * stack.spacing;
    let passed = saturate(min(select(behind / max(thickness, 1e-6) - stack.spacing, 1, past_last > 1), 1 - unpassed));
    let transmittance = stack.first * pow(max(stack.rest, vec3f(1e-6)), vec3f(passed));
    return select(vec3f(1), transmittance, stack.depth > 0 && behind > receiver.bias);
}
