// Lights each surface. Its reflection weight is filled by its mirror, then by the environment.

import specula::environment::backdrop;
import specula::finish::load_finished;
import specula::math::{shuffled, storable};
import specula::mirrors::mirrored_at;
import specula::response::respond;
import specula::shading::radiance_from;
import specula::surface::{is_sky, position_at};
import specula::view::{center, on_screen, sight, view};

var lit: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = shuffled(id.xy, u32(view.size.y));
    if !on_screen(pixel) {
        return;
    }
    let eye = -sight(center(pixel));
    var radiance: vec3f;
    if is_sky(pixel) {
        radiance = backdrop(-eye);
    } else {
        let surface = load_finished(pixel);
        radiance = surface.emissive;
        if surface.lit {
            radiance = radiance_from(position_at(pixel), surface, respond(surface, eye), eye, mirrored_at(pixel));
        }
    }
    textureStore(lit, pixel, vec4f(storable(radiance), 1));
}
