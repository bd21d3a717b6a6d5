// Copies a rendered view into its face of a probe's cube map.

import specula::cube_maps::cube_direction;
import specula::math::storable;
import specula::surface::is_sky;
import specula::view::{project, view};

var color: texture_2d<f32>;
var<uniform> face: u32;

override SKY_ONLY = false;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = vec2u(project(vec4f(cube_direction(face, 2 * uv - 1), 0) * view.view_from_world));
    return select(vec4f(storable(textureLoad(color, pixel, 0).rgb), 1), vec4f(0), SKY_ONLY && !is_sky(pixel));
}
