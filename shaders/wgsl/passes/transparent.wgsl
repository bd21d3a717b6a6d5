// Lights a translucent surface, for the blend to lay over what is behind it.

import specula::finish::smoothest_layer;
import specula::fog::air_to;
import specula::forward_reflections::{lobe_mip, sample_color_mips, forward_reflection};
import specula::liquid::{surface_patch, iridescence, with_bumps, with_waves};
import specula::material::{LEAST_TRANSMISSION, material, material_surface};
import specula::math::{ramp, storable};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};
import specula::response::{Response, respond};
import specula::shading::radiance_from;
import specula::surface::{Surface, depth_at};
import specula::view::{project, sight, view, world_position};

override WATER = false;
override FILM = false;
// The blend has one alpha, so a coloured filter takes a draw of its own, before the light is added.
override FILTER = false;
// What shows through is blurred or moved by waves, so it comes from a copy and not from the blend.
override REFRACTED = false;

struct Layer {
    surface: Surface,
    response: Response,
    // The share of what is behind it that comes through.
    through: vec3f,
}

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let eye = -sight(in.at.xy);
    let plain = material_surface(in, front);
    var layer: Layer;
    if WATER {
        layer = water(in, plain, eye, front);
    } else if FILM {
        layer = film(in, plain, eye);
    } else {
        layer = pane(plain, eye);
    }
    let alpha = saturate(layer.surface.alpha);
    let cover = select(1, alpha, FILM || material.blended != 0);
    if alpha < material.blended_alphas.x || (cover > material.blended_alphas.y && plain.transmission < LEAST_TRANSMISSION) {
        discard;
    }
    let through = mix(vec3f(1), layer.through, cover);
    if FILTER {
        return vec4f(through, 1);
    }
    // What is behind is fogged already, so the air in front makes up only for what the layer took.
    let air = air_to(in.at.xy, in.position);
    let added = storable(radiance_of(layer, in.position, eye)) * (cover * air.transmittance) + (1 - through) * air.inscatter;
    if REFRACTED {
        return vec4f(added + layer.through * cover * refracted_color(in, layer.surface, eye), cover);
    }
    return vec4f(added, 1 - through.g);
}

fn radiance_of(layer: Layer, position: vec3f, eye: vec3f) -> vec3f {
    let surface = layer.surface;
    // A film may be lifted off the mirror that it wets.
    let found = forward_reflection(position, smoothest_layer(surface), eye, select(0.0, 0.01, FILM));
    return select(surface.emissive, radiance_from(position, surface, layer.response, eye, found), surface.lit);
}

// Transmitted light takes the place of diffuse light.
fn pane(surface: Surface, eye: vec3f) -> Layer {
    var response = respond(surface, eye);
    let through = response.diffuse * saturate(surface.transmission);
    response.diffuse -= through;
    return Layer(surface, response, through);
}

fn water(in: Varyings, calm: Surface, eye: vec3f, from_above: bool) -> Layer {
    let surface = with_waves(calm, surface_patch(in.position, calm.smooth_normal));
    var response = respond(surface, eye);
    let down = refract(-eye, calm.smooth_normal, 1 / material.ior);
    let path = depth_under(in, in.at.xy, calm) / max(-dot(down, calm.smooth_normal), 1e-3);
    let clear = exp(-material.absorption * path * f32(from_above));
    response.diffuse *= 1 - clear;
    return Layer(surface, response, saturate(1 - response.specular) * clear);
}

fn film(in: Varyings, even: Surface, eye: vec3f) -> Layer {
    const BODY = 0.6;
    // Of the light on it, what the sheen scatters at its full share.
    const SCATTER = 0.3;
    let area = surface_patch(in.position, even.smooth_normal);
    let n_v = saturate(dot(even.smooth_normal, eye));
    let g = (1 - n_v) * (1 - n_v) * (1 - n_v);
    let sheen = saturate(material.film_sheen * (0.22 + 0.75 * g));
    let image = saturate(material.image * (0.25 + 0.75 * g));
    let hue = iridescence(area, n_v);
    var surface = with_bumps(even, area);
    surface.alpha = ramp(0, BODY, even.alpha);
    surface.dielectric = vec3f(saturate(0.25 * material.image));
    var response = respond(surface, eye);
    response.specular = image * mix(vec3f(1), hue, 0.75 * sheen) * surface.reflectivity;
    response.diffuse = (1 - image) * sheen * SCATTER * hue;
    return Layer(surface, response, (1 - image) * (1 - sheen * SCATTER) * even.color);
}

// How far under a surface lies what is opaque at some pixel.
fn depth_under(in: Varyings, at: vec2f, surface: Surface) -> f32 {
    let pixel = vec2u(clamp(at, vec2f(0), view.size - 1));
    return max(dot(in.position - world_position(at, min(depth_at(pixel), 1e6)), surface.smooth_normal), 0);
}

fn refracted_color(in: Varyings, surface: Surface, eye: vec3f) -> vec3f {
    // Past this, in metres, the screen has too little to tell where a ray would land.
    const FARTHEST = 2.0;
    let distance = min(depth_under(in, in.at.xy, surface) / max(dot(eye, surface.smooth_normal), 0.1), FARTHEST);
    let bending = 1 - 1 / material.ior;
    let end = vec4f(in.position + (bending * (surface.smooth_normal - surface.normal) - eye) * distance, 1) * view.view_from_world;
    // What stands in front of the surface is not seen through it.
    let at = select(in.at.xy, project(end), depth_under(in, project(end), surface) > 0);
    return sample_color_mips(at, lobe_mip(2 * bending * surface.roughness * surface.roughness, distance, -end.z));
}
