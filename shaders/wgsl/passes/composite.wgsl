// The composite: exposure, tone mapping and dithering, into the user's target.

import specula::srgb::srgb_encode;
import specula::tonemap::{post, tone_mapped};

var color: texture_2d<f32>;
// Debug lines, in the display's colours with premultiplied alpha.
var overlay: texture_2d<f32>;

// Whether anti-aliasing has tone mapped the colour already.
override TONE_MAPPED = false;
override OVERLAY = false;
override DITHER = false;
// For a target of 8 or 10 bits whose format does not encode sRGB by itself.
override ENCODE_SRGB = false;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy - post.viewport_origin);
    var display = textureLoad(color, pixel, 0).rgb;
    if !TONE_MAPPED {
        display = tone_mapped(display);
    }
    if OVERLAY {
        let over = textureLoad(overlay, pixel, 0);
        display = mix(display, vec3f(0), over.a) + over.rgb;
    }
    if DITHER {
        // Low-discrepancy (R2) noise, times the size of an sRGB step at this brightness.
        let noise = fract(dot(vec2f(pixel), vec2f(0.7548777, 0.5698403))) - 0.5;
        let step = max(2.275 * pow(max(display, vec3f(1e-6)), vec3f(1 - 1 / 2.4)), vec3f(1 / 12.92)) / 255;
        // Black stays black.
        display += 0.95 * noise * min(step, 2 * display);
    }
    if ENCODE_SRGB {
        display = srgb_encode(display);
    }
    return vec4f(display, 1);
}
