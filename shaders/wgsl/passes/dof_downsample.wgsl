// Depth of field: downsamples the colour, weighted toward blurred pixels, with the signed circle of confusion in
// alpha.

import specula::depth_of_field::{blur_weight, circle_of_confusion, focus};
import specula::math::storable;
import specula::surface::depth_at;

var color: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var whole = vec4f(0);
    var blurred = vec4f(0);
    var brightest = vec2f(0);
    var nearest = 0.0;
    for (var index = 0u; index < focus.downscale * focus.downscale; index++) {
        let within = vec2u(index % focus.downscale, index / focus.downscale);
        let pixel = min(vec2u(at.xy) * focus.downscale + within, textureDimensions(color) - 1);
        let radiance = vec4f(storable(textureLoad(color, pixel, 0).rgb), 1);
        let coc = circle_of_confusion(depth_at(pixel));
        // A sharp subject must stay out of the blur behind it.
        let weight = blur_weight(coc) + 1e-9;
        whole += radiance;
        blurred += radiance * weight;
        // The disc of a small light has its own size, whatever is behind it.
        brightest += vec2f(coc, 1) * weight * dot(radiance, vec4f(1, 1, 1, 1e-3));
        nearest = min(nearest, coc);
    }
    // A blurred foreground takes the whole block, so that a thin thing counts for what it covers.
    let foreground = blur_weight(nearest);
    let radiance = mix(blurred.rgb / blurred.a, whole.rgb / whole.a, foreground);
    return vec4f(radiance, mix(brightest.x / brightest.y, nearest, foreground));
}
