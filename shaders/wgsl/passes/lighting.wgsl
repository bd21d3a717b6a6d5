// Lights each surface. Its reflection weight is filled by its mirror, then by the environment.

import specula::environment::{ambient_light, backdrop, reflected_light};
import specula::lights::direct_light;
import specula::math::storable;
import specula::mirrors::mirrored_at;
import specula::response::respond;
import specula::surface::{Surface, is_sky, load_surface, position_at};
import specula::view::{center, on_screen, sight};

var lit: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if !on_screen(id.xy) {
        return;
    }
    let eye = -sight(center(id.xy));
    let surface = load_surface(id.xy);
    var radiance = surface.emissive;
    if is_sky(id.xy) {
        radiance = backdrop(-eye);
    } else if surface.lit {
        radiance += shade(id.xy, surface, eye);
    }
    textureStore(lit, id.xy, vec4f(storable(radiance), 1));
}

fn shade(pixel: vec2u, surface: Surface, eye: vec3f) -> vec3f {
    let position = position_at(pixel);
    let response = respond(surface, eye);
    let mirror = mirrored_at(pixel);
    let reflection = mirror.rgb + (1 - mirror.a) * reflected_light(position, surface, eye);
    return response.specular * reflection + response.diffuse * ambient_light(position, surface)
        + direct_light(position, surface, response, eye);
}
