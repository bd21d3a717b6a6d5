// Integrates the split-sum BRDF table: with single scattering, a surface reflects `f0 * A + B` of uniform light. The
// third channel is the directional albedo of a white sheen.

import specula::ggx::{sample_visible_normal, sample_weight, schlick_weight, sheen_brdf};
import specula::math::{PI, hammersley};

var table: texture_storage_2d<rgba16float, write>;

const SAMPLES = 512u;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // A division may round past 1.
    let uv = saturate(vec2f(id.xy) / vec2f(textureDimensions(table) - 1));
    let n_v = max(uv.x * uv.x, 1e-3);
    let eye = vec3f(sqrt(1 - n_v * n_v), 0, n_v);
    let alpha = uv.y * uv.y;
    var sum = vec2f(0);
    var sheen = 0.0;
    for (var index = 0u; index < SAMPLES; index++) {
        let microfacet = sample_visible_normal(eye, alpha, hammersley(index, SAMPLES));
        let fresnel = schlick_weight(dot(eye, microfacet));
        sum += vec2f(1 - fresnel, fresnel) * sample_weight(reflect(-eye, microfacet).z, n_v, alpha);

        let uniform_sample = hammersley(index, SAMPLES) * vec2f(1, 2 * PI);
        let light = vec3f(sqrt(1 - uniform_sample.x * uniform_sample.x) * vec2f(cos(uniform_sample.y), sin(uniform_sample.y)), uniform_sample.x);
        sheen += 2 * PI * light.z * sheen_brdf(normalize(light + eye).z, light.z, n_v, uv.y);
    }
    textureStore(table, id.xy, vec4f(vec3f(sum, sheen) / f32(SAMPLES), 1));
}
