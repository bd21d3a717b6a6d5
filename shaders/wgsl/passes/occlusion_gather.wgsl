// The mean of the horizons of 3 x 3 texels in one plane, to be multiplied into the surfaces' occlusion.

import specula::math::unpack_direction;
import specula::surface::{depth_at, surface_tags};
import specula::view::{divisor, view, view_position};

// The hidden share, and depth.
var horizons: texture_2d<f32>;
var<uniform> strength: f32;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let depth = depth_at(vec2u(at.xy));
    let position = view_position(at.xy, depth);
    let normal = vec4f(unpack_direction(textureLoad(surface_tags, vec2u(at.xy), 0).x), 0) * view.view_from_world;
    let thickness = 2 * view.lens.x * divisor(depth);
    // The block slides over the texels, and at the picture's edge it stops, so that it stays whole.
    let size = vec2f(textureDimensions(horizons));
    let start = max(min(0.5 * floor(at.xy) - 1, size - 3), vec2f(0));
    var sum = vec2f(0, 1e-6);
    for (var tap = 0; tap < 16; tap++) {
        let texel = floor(start) + vec2f(vec2i(tap % 4, tap / 4));
        let within = saturate(min(texel + 1 - start, start + 3 - texel));
        let found = textureLoad(horizons, vec2u(min(texel, size - 1)), 0).rg;
        let in_plane = abs(dot(view_position(2 * texel + 0.5, found.y) - position, normal)) < thickness;
        sum += select(vec2f(0), vec2f(found.x, 1) * within.x * within.y, in_plane);
    }
    return vec4f(1, 1, 1, pow(clamp(1 - sum.x / sum.y, 1e-3, 1), strength));
}
