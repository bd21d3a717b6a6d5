// Multiplies the open share of each pixel's sky into its occlusion.

import specula::occlusion::hidden_around;
import specula::surface::surface_emissive;
import specula::view::{center, on_screen};

var<uniform> strength: f32;
var occluded: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        let open = pow(clamp(1 - hidden_around(center(id.xy)), 1e-3, 1), strength);
        textureStore(occluded, id.xy, textureLoad(surface_emissive, id.xy, 0) * vec4f(1, 1, 1, open));
    }
}
