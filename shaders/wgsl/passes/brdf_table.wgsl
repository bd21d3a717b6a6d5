// Integrates the split sum: a surface reflects `head_on * A + B` of even light, scattered once.
// And what a white sheen reflects of it.

import specula::ggx::{fibres, grazing, unshadowed, visible_normal};
import specula::math::{PI, hammersley};

var table: texture_storage_2d<rgba16float, write>;

const SAMPLES = 512u;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // A division may round past 1.
    let at = saturate(vec2f(id.xy) / vec2f(textureDimensions(table) - 1));
    let n_v = max(at.x * at.x, 1e-3);
    let eye = vec3f(sqrt(1 - n_v * n_v), 0, n_v);
    let alpha = at.y * at.y;
    var sum = vec2f(0);
    var sheen = 0.0;
    for (var index = 0u; index < SAMPLES; index++) {
        let facet = visible_normal(eye, alpha, hammersley(index, SAMPLES));
        let fresnel = grazing(dot(eye, facet));
        sum += vec2f(1 - fresnel, fresnel) * unshadowed(reflect(-eye, facet).z, n_v, alpha);

        let even = hammersley(index, SAMPLES) * vec2f(1, 2 * PI);
        let light = vec3f(sqrt(1 - even.x * even.x) * vec2f(cos(even.y), sin(even.y)), even.x);
        sheen += 2 * PI * light.z * fibres(normalize(light + eye).z, light.z, n_v, at.y);
    }
    textureStore(table, id.xy, vec4f(vec3f(sum, sheen) / f32(SAMPLES), 1));
}
