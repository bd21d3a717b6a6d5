// Deferred lighting for a view with no SSR: indirect specular light is final, so it is composed here.

import specula::deferred::shade_pixel;
import specula::math::{load_balanced_id, storable};
import specula::view::{on_screen, view};

var lit: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = load_balanced_id(id.xy, u32(view.size.y));
    if on_screen(pixel) {
        let shading = shade_pixel(pixel);
        textureStore(lit, pixel, vec4f(storable(shading.rest + shading.indirect_specular), 1));
    }
}
