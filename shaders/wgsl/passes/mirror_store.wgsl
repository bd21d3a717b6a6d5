// Copies a mirror view's colour and linear depth into its rectangle of the mirror atlas.

import specula::math::{MAX_HALF, storable};
import specula::surface::depth_at;
import specula::view::view;

var color: texture_2d<f32>;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = vec2u(uv * view.size);
    return vec4f(storable(textureLoad(color, pixel, 0).rgb), min(depth_at(pixel), MAX_HALF));
}
