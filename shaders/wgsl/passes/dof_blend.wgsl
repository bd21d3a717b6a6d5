// Depth of field: upsamples the blurred layers, to be blended over the sharp image. Alpha is the sharp image's
// weight.

import specula::depth_of_field::{blur_weight, circle_of_confusion, focus};
import specula::surface::depth_at;

var blurred: texture_2d<f32>;
var foreground: texture_2d<f32>;
var linear: sampler;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let uv = at.xy / vec2f(textureDimensions(blurred) * focus.downscale);
    let blur = textureSampleLevel(blurred, linear, uv, 0);
    let near_field = textureSampleLevel(foreground, linear, uv, 0);
    let weight = select(0.0, blur_weight(circle_of_confusion(depth_at(vec2u(at.xy)))), blur.a > 1e-3);
    return mix(vec4f(near_field.rgb, saturate(1 - near_field.a)), vec4f(blur.rgb / max(blur.a, 1e-3), 0), weight);
}
