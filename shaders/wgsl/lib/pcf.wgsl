// Reads a shadow map, of the sun or of a lamp. Depths are reversed, so they rise toward the light.

var shadow_sampler: sampler_comparison;

// In texels: enough to clear the four that one lookup compares with.
const LIFT = 1.5;
// A surface is taken to face the light by at least this cosine, which bounds its slope.
const LEAST_FACING = 0.15;

// A point of a surface, in a map.
struct Receiver {
    layer: u32,
    // In texels.
    at: vec2f,
    depth: f32,
    // Of the surface, in depth for each texel.
    slope: vec2f,
}

// In texels. Lifting along the normal clears the surface itself, and toward the light one that meets it.
fn lift(normal: vec3f, toward: vec3f) -> vec3f {
    return normal * (0.25 + LIFT * length(cross(normal, toward))) + toward * LIFT;
}

// The lit share of a box three texels wide, in maps of some `size`.
fn filtered(maps: texture_depth_2d_array, size: vec2f, receiver: Receiver) -> f32 {
    // Along each axis the box weighs four texels by 1 - f, 1, 1 and f, and one lookup takes two of them.
    let f = fract(receiver.at - 0.5);
    let weights = vec4f(2 - f, 1 + f);
    let offsets = vec4f(1 / (2 - f) - 1 - f, 1 - f + f / (1 + f));
    let lit = vec4f(
        compare(maps, size, receiver, offsets.xy),
        compare(maps, size, receiver, offsets.xw),
        compare(maps, size, receiver, offsets.zy),
        compare(maps, size, receiver, offsets.zw),
    );
    return dot(lit, weights.xxzz * weights.ywyw) / 9;
}

fn compare(maps: texture_depth_2d_array, size: vec2f, receiver: Receiver, offset: vec2f) -> f32 {
    return textureSampleCompareLevel(maps, shadow_sampler, (receiver.at + offset) / size, receiver.layer, depth_beside(receiver, offset));
}

// The depth rises toward the light as the surface's own plane does, and also where that falls: there
// it may have run into another surface, as at the foot of a wall.
fn depth_beside(receiver: Receiver, offset: vec2f) -> f32 {
    return max(receiver.depth + abs(dot(receiver.slope, offset)), 0);
}
