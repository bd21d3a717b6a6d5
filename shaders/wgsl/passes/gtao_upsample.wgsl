// Upsamples the half-resolution GTAO into each pixel's ambient visibility, from 0 (occluded) to 1.

import specula::gtao::filtered_occlusion;
import specula::view::{center, on_screen};

var<uniform> strength: f32;
var visibility: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        textureStore(visibility, id.xy, vec4f(pow(clamp(1 - filtered_occlusion(center(id.xy)), 1e-3, 1), strength)));
    }
}
