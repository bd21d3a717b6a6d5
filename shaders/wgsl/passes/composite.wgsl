// Exposure, tone mapping and anti-aliasing, into the user's target.

import specula::antialias::{find_edges, texel_at};
import specula::tonemap::{post, toned};

var color: texture_2d<f32>;

override ANTIALIAS = false;
override DITHER = false;
// For a target of 8 or 10 bits whose format does not encode by itself.
override ENCODE_SRGB = false;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy - post.corner);
    var shown = shown_at(pixel);
    if ANTIALIAS {
        let edges = find_edges(pixel);
        shown += (shown_at(pixel + edges.across) - shown) * edges.coverage.x
            + (shown_at(pixel - edges.across) - shown) * edges.coverage.y;
    }
    if DITHER {
        // An even spread that has no blotches, times the size of an sRGB step at this brightness.
        let grain = fract(dot(vec2f(pixel), vec2f(0.7548777, 0.5698403))) - 0.5;
        let step = max(2.275 * pow(max(shown, vec3f(1e-6)), vec3f(1 - 1 / 2.4)), vec3f(1 / 12.92)) / 255;
        // Black stays black.
        shown += 0.95 * grain * min(step, 2 * shown);
    }
    if ENCODE_SRGB {
        shown = select(1.055 * pow(shown, vec3f(1 / 2.4)) - 0.055, 12.92 * shown, shown <= vec3f(0.0031308));
    }
    return vec4f(shown, 1);
}

fn shown_at(pixel: vec2i) -> vec3f {
    let shown = toned(texel_at(color, pixel).rgb);
    // A bright edge can only be smoothed in the range that is shown.
    return select(shown, saturate(shown), ANTIALIAS);
}
