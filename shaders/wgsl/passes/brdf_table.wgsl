// Integrates the split sum: a surface reflects `head_on * A + B` of even light, scattered once.

import specula::ggx::{grazing, unshadowed, visible_normal};
import specula::math::hammersley;

var table: texture_storage_2d<rgba16float, write>;

const SAMPLES = 512u;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2f(id.xy) / vec2f(textureDimensions(table) - 1);
    let n_v = max(at.x * at.x, 1e-3);
    let eye = vec3f(sqrt(1 - n_v * n_v), 0, n_v);
    let alpha = at.y * at.y;
    var sum = vec2f(0);
    for (var index = 0u; index < SAMPLES; index++) {
        let facet = visible_normal(eye, alpha, hammersley(index, SAMPLES));
        let fresnel = grazing(dot(eye, facet));
        sum += vec2f(1 - fresnel, fresnel) * unshadowed(reflect(-eye, facet).z, n_v, alpha);
    }
    textureStore(table, id.xy, vec4f(sum / f32(SAMPLES), 0, 1));
}
