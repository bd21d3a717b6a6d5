// Gives each texel of the horizons the slices and steps that its neighbours took.

import specula::gtao::hidden_around;
import specula::surface::depth_at;
import specula::view::{center, on_screen};

var blurred: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) texel: vec3u) {
    let pixel = 2 * texel.xy;
    if on_screen(pixel) {
        textureStore(blurred, texel.xy, vec4f(hidden_around(center(pixel)), depth_at(pixel), 0, 0));
    }
}
