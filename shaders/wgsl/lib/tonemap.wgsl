// From radiance to what a display shows.

import specula::math::storable;

struct Post {
    // Of the viewport in the target.
    corner: vec2f,
    exposure: f32,
    tonemap: u32,
}

var<uniform> post: Post;

fn toned(radiance: vec3f) -> vec3f {
    let exposed = storable(radiance) * min(post.exposure, 1e25);
    return select(exposed, neutral(exposed), post.tonemap != 0);
}

// Khronos PBR Neutral: base colours come out as they went in, and highlights roll off to white.
fn neutral(radiance: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const WHITENING = 0.15;
    let least = min(min(radiance.r, radiance.g), min(radiance.b, 2 * FRESNEL));
    let base = radiance - (least - least * least / (4 * FRESNEL));
    let peak = max(max(base.r, base.g), max(base.b, KNEE));
    let rolled = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return mix(vec3f(rolled), base * (rolled / peak), 1 / (WHITENING * (peak - rolled) + 1));
}
