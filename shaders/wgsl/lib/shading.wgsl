// The shading of one point, shared by deferred lighting and by transparent surfaces.
//
// Indirect specular light comes from a fallback chain: planar mirror, SSR, probes, sky. A source gives
// a `vec4f` of radiance times its coverage, and that coverage. The next source fills the remainder.

import specula::environment::{ambient_light, reflected_light};
import specula::finish::{DIFFUSE_TRANSMISSION, MATERIAL_LAYERS, clearcoat_is_smoother, clearcoat_layer};
import specula::lights::direct_light;
import specula::response::{Response, respond};
import specula::surface::Surface;

// The radiance toward the eye, in two parts that add up.
struct Shading {
    // The reflection in the smoothest layer, times its BRDF weight.
    indirect_specular: vec3f,
    // Emission, direct light, indirect diffuse light, and the reflection in a rougher second layer.
    rest: vec3f,
}

// One link of the fallback chain: `fallback` fills the coverage that `preferred` leaves.
fn or_else(preferred: vec4f, fallback: vec4f) -> vec4f {
    return preferred + (1 - preferred.a) * fallback;
}

// `reflection` is the chain so far, from mirrors and SSR. Probes and the sky complete it.
fn shade(position: vec3f, surface: Surface, response: Response, eye: vec3f, reflection: vec4f) -> Shading {
    let coat_reflects = clearcoat_is_smoother(surface);
    var shading = shade_layer(position, surface, response, eye, reflection * f32(!coat_reflects));
    shading.rest += surface.emissive * response.uncoated
        + (response.diffuse + surface.sheen * response.sheen.y) * ambient_light(position, surface);
    if DIFFUSE_TRANSMISSION && surface.diffuse_transmission > 0 {
        var far_side = surface;
        far_side.normal = -surface.normal;
        far_side.smooth_normal = -surface.smooth_normal;
        shading.rest += response.transmitted * ambient_light(position, far_side);
    }
    if MATERIAL_LAYERS && surface.clearcoat > 0 {
        let coat = clearcoat_layer(surface);
        let coat_shading = shade_layer(position, coat, respond(coat, eye), eye, reflection * f32(coat_reflects));
        shading.rest += coat_shading.rest + select(coat_shading.indirect_specular, shading.indirect_specular, coat_reflects);
        shading.indirect_specular = select(shading.indirect_specular, coat_shading.indirect_specular, coat_reflects);
    }
    return shading;
}

// All the radiance that leaves a surface toward the eye: both parts of `shade`, added up.
fn radiance_from(position: vec3f, surface: Surface, response: Response, eye: vec3f, reflection: vec4f) -> vec3f {
    let shading = shade(position, surface, response, eye, reflection);
    return shading.rest + shading.indirect_specular;
}

fn shade_layer(position: vec3f, layer: Surface, response: Response, eye: vec3f, reflection: vec4f) -> Shading {
    let incoming = or_else(reflection, vec4f(reflected_light(position, layer, eye), 1));
    return Shading(response.specular * incoming.rgb, direct_light(position, layer, response, eye));
}
