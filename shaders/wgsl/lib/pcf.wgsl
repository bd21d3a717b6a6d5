// Percentage-closer filtering (PCF) of shadow maps, with normal-offset and receiver-plane bias. Depths are reversed,
// so they rise toward the light.

var shadow_sampler: sampler_comparison;

// The bias in texels: enough to clear the four that one comparison lookup reads.
const BIAS_TEXELS = 1.5;
// The minimum of n.l in the receiver-plane bias, which bounds its slope.
const MIN_FACING = 0.15;

// A shaded point, in the space of a shadow map.
struct Receiver {
    layer: u32,
    // In texels.
    at: vec2f,
    depth: f32,
    // The receiver plane's slope, in depth per texel.
    slope: vec2f,
}

// The bias, in texels. The normal offset prevents self-shadowing, and the offset toward the light clears an adjoining
// surface.
fn shadow_bias(normal: vec3f, toward: vec3f) -> vec3f {
    return normal * (0.25 + BIAS_TEXELS * length(cross(normal, toward))) + toward * BIAS_TEXELS;
}

// The visibility under a box filter three texels wide, in maps of some `size`.
fn pcf_3x3(maps: texture_depth_2d_array, size: vec2f, receiver: Receiver) -> f32 {
    // Along each axis the box weighs four texels by 1 - f, 1, 1 and f, and one lookup takes two of them.
    let f = fract(receiver.at - 0.5);
    let weights = vec4f(2 - f, 1 + f);
    let offsets = vec4f(1 / (2 - f) - 1 - f, 1 - f + f / (1 + f));
    let lit = vec4f(
        compare_depth(maps, size, receiver, offsets.xy),
        compare_depth(maps, size, receiver, offsets.xw),
        compare_depth(maps, size, receiver, offsets.zy),
        compare_depth(maps, size, receiver, offsets.zw),
    );
    return dot(lit, weights.xxzz * weights.ywyw) / 9;
}

fn compare_depth(maps: texture_depth_2d_array, size: vec2f, receiver: Receiver, offset: vec2f) -> f32 {
    return textureSampleCompareLevel(maps, shadow_sampler, (receiver.at + offset) / size, receiver.layer, receiver_depth(receiver, offset));
}

// The receiver-plane depth at an offset. It rises toward the light even where the plane falls, since there the plane
// may have run into another surface, as at the foot of a wall.
fn receiver_depth(receiver: Receiver, offset: vec2f) -> f32 {
    return max(receiver.depth + abs(dot(receiver.slope, offset)), 0);
}
