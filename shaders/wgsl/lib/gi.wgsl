// The screen-space buffers of ray-traced diffuse global illumination (GI), which have a texel for each block of pixels.
//
// `gi_light` is the irradiance over pi, and the openness: the light that nearby geometry would leave under an even sky.
// `gi_direction` is the mean of the rays' directions, less that of even light, times their brightness; and the openness
// again. The first openness is filtered as widely as the light, and the second hardly at all, so their ratio restores the contact shadows.

import specula::math::{pack_direction, unpack_direction};
import specula::view::{center, clip_w, view, world_position};

struct Gi {
    // The side of a block, in pixels.
    stride: u32,
    // The rays for each texel in this frame.
    rays: u32,
    // The most frames that a texel's history may average. At 0 it has none.
    max_age: u32,
    // The samples of a still, over which the result is averaged again.
    still_samples: u32,
}

var<uniform> gi: Gi;
var gi_light: texture_2d<f32>;
var gi_direction: texture_2d<f32>;
// From `pack_gi_guide`.
var gi_guide: texture_2d<u32>;

// The surface of a texel, for the edge-stopping weights.
struct GiGuide {
    // 0 with no lit surface.
    depth: f32,
    normal: vec3f,
    // The frames in its history.
    age: u32,
}

fn gi_pixel(texel: vec2u) -> vec2u {
    return min(texel * gi.stride + gi.stride / 2, vec2u(view.size) - 1);
}

fn pack_gi_guide(guide: GiGuide) -> vec4u {
    return vec4u(bitcast<u32>(guide.depth), pack_direction(guide.normal) | (guide.age << 16), bitcast<u32>(view.pre_exposure), 0);
}

fn unpack_gi_guide(bits: vec4u) -> GiGuide {
    return GiGuide(bitcast<f32>(bits.x), unpack_direction(bits.y), bits.y >> 16);
}

fn brightness(light: vec3f) -> f32 {
    return dot(light, vec3f(1.0 / 3));
}

// A texel's edge-stopping weight for a surface: it must lie near that surface's plane, and face the same way.
fn gi_weight(texel: vec2u, position: vec3f, normal: vec3f, depth: f32) -> f32 {
    let tap = unpack_gi_guide(textureLoad(gi_guide, texel, 0));
    let offset = world_position(center(gi_pixel(texel)), tap.depth) - position;
    let height = dot(offset, normal) / (0.5 * view.lens.x * clip_w(depth) + 0.1 * length(offset));
    return exp2(12 * (dot(normal, tap.normal) - 1) - min(height * height, 40)) * f32(tap.depth != 0);
}
