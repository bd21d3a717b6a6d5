// The composite: exposure, tone mapping, morphological anti-aliasing and dithering, into the user's target.

import specula::antialias::{find_edges, texel_at};
import specula::math::ramp;
import specula::srgb::srgb_encode;
import specula::tonemap::{exposed, post, tone_mapped};

var color: texture_2d<f32>;
// Debug lines, in the display's colours with premultiplied alpha.
var overlay: texture_2d<f32>;

override ANTIALIAS = false;
// Whether the colour is the mean of several samples, from TAA or from a still.
override SUPERSAMPLED = false;
override OVERLAY = false;
override DITHER = false;
// For a target of 8 or 10 bits whose format does not encode sRGB by itself.
override ENCODE_SRGB = false;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy - post.viewport_origin);
    var display = display_color(pixel);
    if ANTIALIAS {
        let edges = find_edges(pixel);
        let coverage = edges.coverage * vec2f(aliasing(pixel, pixel + edges.across), aliasing(pixel, pixel - edges.across));
        display += (display_color(pixel + edges.across) - display) * coverage.x
            + (display_color(pixel - edges.across) - display) * coverage.y;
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

// How much of an edge is left to smooth. Samples are averaged in linear light, which keeps their energy for bloom. So
// only an edge that is brighter than white, where a little coverage saturates a pixel, is still jagged after that.
fn aliasing(pixel: vec2i, neighbor: vec2i) -> f32 {
    let brighter = exposed(max(texel_at(color, pixel).rgb, texel_at(color, neighbor).rgb));
    return select(1, ramp(1, 3, max(max(brighter.r, brighter.g), brighter.b)), SUPERSAMPLED);
}

fn display_color(pixel: vec2i) -> vec3f {
    let display = tone_mapped(texel_at(color, pixel).rgb);
    // Anti-aliasing must blend within the display's range, or a bright edge stays jagged.
    return select(display, saturate(display), ANTIALIAS);
}
