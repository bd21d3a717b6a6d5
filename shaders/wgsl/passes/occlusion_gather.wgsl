// Multiplies the open share of each pixel's sky into its occlusion.

import specula::occlusion::hidden_around;
import specula::surface::load_surface;
import specula::view::{center, on_screen};

var<uniform> strength: f32;
var occluded: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        let open = pow(clamp(1 - hidden_around(center(id.xy)), 1e-3, 1), strength);
        let surface = load_surface(id.xy);
        textureStore(occluded, id.xy, vec4f(surface.emissive, surface.occlusion * open));
    }
}
