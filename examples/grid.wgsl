// An editor's ground grid: a line every metre, fading with distance.

import specula::math::ramp;
import specula::surface::{is_sky, position_at};

// Positions in shaders are relative to this point of the world.
var<uniform> origin: vec3f;

const BLUE = vec3f(0.05, 0.15, 0.35);
const HALF_WIDTH = 0.01;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(at.xy);
    let position = select(position_at(pixel) + origin, vec3f(1e3), is_sky(pixel));
    let to_line = abs(position.xz - round(position.xz));
    let line = saturate((HALF_WIDTH - to_line) / max(fwidth(position.xz), vec2f(1e-6)) + 0.5);
    let fade = 1 - ramp(3, 9, length(position));
    return vec4f(BLUE, max(line.x, line.y) * fade * f32(abs(position.y) < 0.005));
}
