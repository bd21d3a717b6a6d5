// Raw depth into metres. A mirror's oblique projection leaves no short cut past the full inverse.

import specula::view::{SKY_DEPTH, center, view};

var raw_depth: texture_2d<f32>;

// The nearest depth and the farthest, which differ only for the sky.
fn depth_range_at(pixel: vec2u) -> vec4f {
    let raw = textureLoad(raw_depth, pixel, 0).r;
    let position = view.view_from_clip * vec4f((center(pixel) / view.size - 0.5) * vec2f(2, -2), raw, 1);
    return vec4f(select(vec2f(SKY_DEPTH, -SKY_DEPTH), vec2f(-position.z / position.w), raw > 0), 0, 0);
}
