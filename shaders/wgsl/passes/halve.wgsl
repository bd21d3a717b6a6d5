// One mip from one that is exactly twice as large.

import specula::response::linear;

var finer: texture_2d<f32>;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSampleLevel(finer, linear, uv, 0);
}
