// All the light that leaves a surface toward the eye, opaque or translucent.

import specula::environment::{ambient_light, reflected_light};
import specula::finish::{FINISHED, coat_leads, coat_of};
import specula::lights::direct_light;
import specula::response::{Response, respond};
import specula::surface::Surface;

// `found` is what the upper rungs of the ladder gave: radiance times their share, and that share.
fn radiance_from(position: vec3f, surface: Surface, response: Response, eye: vec3f, found: vec4f) -> vec3f {
    let for_coat = found * f32(coat_leads(surface));
    var radiance = surface.emissive * response.uncoated
        + (response.diffuse + surface.sheen * response.sheen.y) * ambient_light(position, surface)
        + layer_light(position, surface, response, eye, found - for_coat);
    if FINISHED && surface.clearcoat > 0 {
        let coat = coat_of(surface);
        radiance += layer_light(position, coat, respond(coat, eye), eye, for_coat);
    }
    return radiance;
}

fn layer_light(position: vec3f, layer: Surface, response: Response, eye: vec3f, found: vec4f) -> vec3f {
    return response.specular * (found.rgb + (1 - found.a) * reflected_light(position, layer, eye))
        + direct_light(position, layer, response, eye);
}
