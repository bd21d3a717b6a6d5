// Tone maps the colour, and smooths its edges by morphological anti-aliasing.

import specula::antialias::{find_edges, texel_at};
import specula::math::ramp;
import specula::tonemap::{exposed, tone_mapped};

var color: texture_2d<f32>;
var smoothed: texture_storage_2d<rgba16float, write>;

// Whether the colour is the mean of several samples, from TAA or from a still.
override SUPERSAMPLED = false;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let edges = find_edges(pixel);
    let coverage = edges.coverage * vec2f(aliasing(pixel, pixel + edges.across), aliasing(pixel, pixel - edges.across));
    let own = display_color(pixel);
    let blended = own + (display_color(pixel + edges.across) - own) * coverage.x + (display_color(pixel - edges.across) - own) * coverage.y;
    if all(id.xy < textureDimensions(smoothed)) {
        textureStore(smoothed, id.xy, vec4f(blended, 1));
    }
}

// How much of an edge is left to smooth. Samples are averaged in linear light, which keeps their energy for bloom. So
// only an edge that is brighter than white, where a little coverage saturates a pixel, is still jagged after that.
fn aliasing(pixel: vec2i, neighbor: vec2i) -> f32 {
    let brighter = exposed(max(texel_at(color, pixel).rgb, texel_at(color, neighbor).rgb));
    return select(1, ramp(1, 3, max(max(brighter.r, brighter.g), brighter.b)), SUPERSAMPLED);
}

// Edges must be blended within the display's range, or a bright one stays jagged.
fn display_color(pixel: vec2i) -> vec3f {
    return saturate(tone_mapped(texel_at(color, pixel).rgb));
}
