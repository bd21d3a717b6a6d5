// Deferred lighting for a view with SSR. Indirect specular light goes into `specular`, where SSR's hits can replace it.
// All other light (`Shading::rest`: emission, direct and diffuse light) goes into `lit`.

import specula::deferred::shade_pixel;
import specula::math::{load_balanced_id, storable};
import specula::view::{on_screen, view};

var lit: texture_storage_2d<rgba16float, write>;
var specular: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = load_balanced_id(id.xy, u32(view.size.y));
    if on_screen(pixel) {
        let shading = shade_pixel(pixel);
        textureStore(lit, pixel, vec4f(storable(shading.rest), 1));
        textureStore(specular, pixel, vec4f(storable(shading.indirect_specular), 1));
    }
}
