// Denoises GTAO at half resolution: a bilateral 3 x 3 filter, which combines the slices and steps that neighbours
// took.

import specula::gtao::filtered_occlusion;
import specula::surface::depth_at;
import specula::view::{center, on_screen};

var blurred: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) texel: vec3u) {
    let pixel = 2 * texel.xy;
    if on_screen(pixel) {
        textureStore(blurred, texel.xy, vec4f(filtered_occlusion(center(pixel)), depth_at(pixel), 0, 0));
    }
}
