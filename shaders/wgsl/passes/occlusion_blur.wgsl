// Gives each texel of the horizons the slices and steps that its neighbours took.

import specula::occlusion::hidden_around;
import specula::surface::depth_at;
import specula::view::center;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec2f {
    let pixel = 2 * vec2u(texel.xy);
    return vec2f(hidden_around(center(pixel)), depth_at(pixel));
}
