// How bright each pixel looks, for `edges`.

import specula::tonemap::toned;

var color: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) f32 {
    return sqrt(dot(saturate(toned(textureLoad(color, vec2u(at.xy), 0).rgb)), vec3f(0.3, 0.55, 0.15)));
}
