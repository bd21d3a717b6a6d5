// Lights each surface. Its reflection weight is filled by its mirror, then by the environment.

import specula::environment::backdrop;
import specula::finish::load_finished;
import specula::math::storable;
import specula::mirrors::mirrored_at;
import specula::response::respond;
import specula::shading::radiance_from;
import specula::surface::{is_sky, position_at};
import specula::view::{center, on_screen, sight};

var lit: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if !on_screen(id.xy) {
        return;
    }
    let eye = -sight(center(id.xy));
    var radiance: vec3f;
    if is_sky(id.xy) {
        radiance = backdrop(-eye);
    } else {
        let surface = load_finished(id.xy);
        radiance = surface.emissive;
        if surface.lit {
            radiance = radiance_from(position_at(id.xy), surface, respond(surface, eye), eye, mirrored_at(id.xy));
        }
    }
    textureStore(lit, id.xy, vec4f(storable(radiance), 1));
}
