// Exposure and tone mapping.

import specula::math::storable;

struct Post {
    // In pixels of the target.
    viewport_origin: vec2f,
    // The exposure divided by the pre-exposure.
    exposure: f32,
    tonemap: u32,
}

var<uniform> post: Post;

fn tone_mapped(radiance: vec3f) -> vec3f {
    let exposed = storable(radiance) * min(post.exposure, 1e25);
    return select(exposed, pbr_neutral(exposed), post.tonemap != 0);
}

// Khronos PBR Neutral: base colours come out as they went in, and highlights roll off to white.
fn pbr_neutral(radiance: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const DESATURATION = 0.15;
    let min_channel = min(min(radiance.r, radiance.g), min(radiance.b, 2 * FRESNEL));
    let base = radiance - (min_channel - min_channel * min_channel / (4 * FRESNEL));
    let peak = max(max(base.r, base.g), max(base.b, KNEE));
    let compressed_peak = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return mix(vec3f(compressed_peak), base * (compressed_peak / peak), 1 / (DESATURATION * (peak - compressed_peak) + 1));
}
