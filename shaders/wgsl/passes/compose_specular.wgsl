// Adds the indirect specular buffer to the scene colour. SSR's hits take their share of it from the probes and the sky.

import specula::finish::load_smoothest_layer;
import specula::math::storable;
import specula::mirrors::mirrored_at;
import specula::response::{respond, split_sum};
import specula::scene_color::{color, decal_factor_at, indirect_specular_at};
import specula::shading::{Shading, or_else};
import specula::ssr_requests::{ray_request, reflectives};
import specula::view::{center, on_screen, sight};

// Denoised hit radiance times confidence, and confidence.
var ssr_hits: texture_2d<f32>;
var composed: texture_storage_2d<rgba16float, write>;

override SSR_HITS = false;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !on_screen(pixel) {
        return;
    }
    var shading = Shading(indirect_specular_at(pixel), textureLoad(color, pixel, 0).rgb);
    if SSR_HITS {
        let hits = textureLoad(ssr_hits, pixel, 0);
        if hits.a > 0 {
            shading = with_hits(shading, pixel, hits);
        }
    }
    let radiance = shading.rest + decal_factor_at(pixel) * shading.indirect_specular;
    textureStore(composed, pixel, vec4f(storable(radiance), 1));
}

fn with_hits(shading: Shading, pixel: vec2u, hits: vec4f) -> Shading {
    let surface = load_smoothest_layer(pixel);
    let request = ray_request(pixel, surface);
    let eye = -sight(center(pixel));
    let mirror = mirrored_at(pixel);
    let coverage = coverage_beyond(hits.a * request.weight, mirror.a);
    var weight = select(vec3f(0), respond(surface, eye).specular, surface.lit);
    var rest = shading.rest;
    // A reflective box replaces the material's BRDF weight, and takes that much from the surface's own colour.
    if request.region > 0 {
        let box = reflectives[request.region - 1];
        let sum = split_sum(dot(surface.normal, eye), box.roughness);
        let strength = select(box.strength, box.strength * sum.x + sum.y, box.fresnel != 0);
        weight = strength * box.tint;
        rest *= 1 - strength * coverage * (1 - mirror.a);
    }
    // Where rays hit, the chain is the mirror and then the hit. Elsewhere it stays as lighting left it.
    let reflection = or_else(mirror, vec4f(hits.rgb / hits.a, 1));
    // Filtering in half floats leaves full coverage just short of 1, and a hidden sun would shine through that.
    let missed = saturate(1 - 1.002 * coverage);
    return Shading(missed * shading.indirect_specular + coverage * weight * reflection.rgb, rest);
}

// The fraction of a rough mirror's missed rays that SSR hit. Both miss the rays that leave the screen, so this is the
// mean of the estimates for independent misses and for identical ones.
fn coverage_beyond(ssr: f32, mirror: f32) -> f32 {
    return 0.5 * (ssr + saturate((ssr - mirror) / max(1 - mirror, 1e-3)));
}
