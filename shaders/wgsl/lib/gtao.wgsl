// Ambient occlusion is found for the first of each 2 x 2 pixels, and smoothed along surfaces.

import specula::surface::{depth_at, smooth_normal_at};
import specula::view::{divisor, view, view_position};

// The hidden share of the sky, and depth.
var horizons: texture_2d<f32>;

// The mesh's own, since a normal map would sink it into its own plane.
fn view_normal_at(pixel: vec2u) -> vec3f {
    return vec4f(smooth_normal_at(pixel), 0) * view.view_from_world;
}

// The mean of those of the 3 x 3 texels around a pixel that lie in its plane.
fn hidden_around(at: vec2f) -> f32 {
    let depth = depth_at(vec2u(at));
    let position = view_position(at, depth);
    let normal = view_normal_at(vec2u(at));
    let thickness = 2 * view.lens.x * divisor(depth);
    // The block slides over the texels, and at the picture's edge it stops, so that it stays whole.
    let size = vec2f(textureDimensions(horizons));
    let start = max(min(0.5 * floor(at) - 1, size - 3), vec2f(0));
    var sum = vec2f(0, 1e-6);
    for (var tap = 0; tap < 16; tap++) {
        let texel = floor(start) + vec2f(vec2i(tap % 4, tap / 4));
        let within = saturate(min(texel + 1 - start, start + 3 - texel));
        let found = textureLoad(horizons, vec2u(min(texel, size - 1)), 0).rg;
        let in_plane = abs(dot(view_position(2 * texel + 0.5, found.y) - position, normal)) < thickness;
        sum += select(vec2f(0), vec2f(found.x, 1) * within.x * within.y, in_plane);
    }
    return sum.x / sum.y;
}
