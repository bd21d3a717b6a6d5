// The open share of each pixel's sky, to be multiplied into the surfaces' occlusion.

import specula::occlusion::hidden_around;

var<uniform> strength: f32;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(1, 1, 1, pow(clamp(1 - hidden_around(at.xy), 1e-3, 1), strength));
}
