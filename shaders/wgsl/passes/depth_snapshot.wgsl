// Raw depth into metres. A mirror's oblique projection leaves no short cut past the full inverse.

import specula::view::{SKY_DEPTH, view};

var raw_depth: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec2f {
    let raw = textureLoad(raw_depth, vec2u(at.xy), 0).r;
    let position = view.view_from_clip * vec4f((at.xy / view.size - 0.5) * vec2f(2, -2), raw, 1);
    return select(vec2f(SKY_DEPTH, -SKY_DEPTH), vec2f(-position.z / position.w), raw > 0);
}
