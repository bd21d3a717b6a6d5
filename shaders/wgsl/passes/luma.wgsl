// The perceptual luma of the tone-mapped colour, in which `specula::antialias` finds edges.

import specula::tonemap::tone_mapped;

var color: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) f32 {
    return sqrt(dot(saturate(tone_mapped(textureLoad(color, vec2u(at.xy), 0).rgb)), vec3f(0.3, 0.55, 0.15)));
}
