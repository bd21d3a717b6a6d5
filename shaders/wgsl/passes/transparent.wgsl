// Forward shading of transparent surfaces: blended meshes, glass, water and thin films.

import specula::finish::smoothest_layer;
import specula::fog::air_to;
import specula::forward_reflections::{lobe_mip, sample_color_mips, forward_reflection};
import specula::liquid::{iridescence, planar_mapping, with_bumps, with_waves};
import specula::material::{MIN_TRANSMISSION, material, material_surface};
import specula::math::{ramp, storable};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};
import specula::response::{Response, respond};
import specula::shading::radiance_from;
import specula::surface::{Surface, depth_at};
import specula::view::{project, sight, view, world_position};

override WATER = false;
override FILM = false;
// Blending has one alpha, so coloured transmittance takes a multiplying draw of its own, before the light is added.
override FILTER = false;
// The background is blurred or displaced, so it is sampled from a copy of the scene colour instead of blended.
override REFRACTED = false;

struct Layer {
    surface: Surface,
    response: Response,
    // The fraction of the background that shows through.
    transmittance: vec3f,
}

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let eye = -sight(in.at.xy);
    let base = material_surface(in, front);
    var layer: Layer;
    if WATER {
        layer = water(in, base, eye, front);
    } else if FILM {
        layer = film(in, base, eye);
    } else {
        layer = glass(base, eye);
    }
    let alpha = saturate(layer.surface.alpha);
    let coverage = select(1, alpha, FILM || material.blended != 0);
    if alpha < material.blended_alphas.x || (coverage > material.blended_alphas.y && base.transmission < MIN_TRANSMISSION) {
        discard;
    }
    let transmittance = mix(vec3f(1), layer.transmittance, coverage);
    if FILTER {
        return vec4f(transmittance, 1);
    }
    // The background is fogged already, so add only the in-scattered light that this layer blocks.
    let fog_segment = air_to(in.at.xy, in.position);
    let added = storable(radiance_of(layer, in.position, eye)) * (coverage * fog_segment.transmittance) + (1 - transmittance) * fog_segment.inscatter;
    if REFRACTED {
        return vec4f(added + layer.transmittance * coverage * refracted_color(in, layer.surface, eye), coverage);
    }
    return vec4f(added, 1 - transmittance.g);
}

fn radiance_of(layer: Layer, position: vec3f, eye: vec3f) -> vec3f {
    let surface = layer.surface;
    // A film may be lifted off the mirror that it wets.
    let reflection = forward_reflection(position, smoothest_layer(surface), eye, select(0.0, 0.01, FILM));
    return select(surface.emissive, radiance_from(position, surface, layer.response, eye, reflection), surface.lit);
}

// Transmitted light takes the place of diffuse light.
fn glass(surface: Surface, eye: vec3f) -> Layer {
    var response = respond(surface, eye);
    let transmittance = response.diffuse * saturate(surface.transmission);
    response.diffuse -= transmittance;
    return Layer(surface, response, transmittance);
}

fn water(in: Varyings, base: Surface, eye: vec3f, from_above: bool) -> Layer {
    let surface = with_waves(base, planar_mapping(in.position, base.smooth_normal));
    var response = respond(surface, eye);
    let refracted = refract(-eye, base.smooth_normal, 1 / material.ior);
    let path = depth_under(in, in.at.xy, base) / max(-dot(refracted, base.smooth_normal), 1e-3);
    let body_transmittance = exp(-material.absorption * path * f32(from_above));
    response.diffuse *= 1 - body_transmittance;
    return Layer(surface, response, saturate(1 - response.specular) * body_transmittance);
}

fn film(in: Varyings, base: Surface, eye: vec3f) -> Layer {
    const FULL_ALPHA = 0.6;
    // The fraction of incident light that a full sheen scatters.
    const SCATTER = 0.3;
    let mapping = planar_mapping(in.position, base.smooth_normal);
    let n_v = saturate(dot(base.smooth_normal, eye));
    let grazing = (1 - n_v) * (1 - n_v) * (1 - n_v);
    let sheen = saturate(material.film_sheen * (0.22 + 0.75 * grazing));
    let reflectance = saturate(material.image * (0.25 + 0.75 * grazing));
    let hue = iridescence(mapping, n_v);
    var surface = with_bumps(base, mapping);
    surface.alpha = ramp(0, FULL_ALPHA, base.alpha);
    surface.dielectric = vec3f(saturate(0.25 * material.image));
    var response = respond(surface, eye);
    response.specular = reflectance * mix(vec3f(1), hue, 0.75 * sheen) * surface.reflectivity;
    response.diffuse = (1 - reflectance) * sheen * SCATTER * hue;
    return Layer(surface, response, (1 - reflectance) * (1 - sheen * SCATTER) * base.color);
}

// The distance from a surface down to the opaque geometry at a pixel, along the normal.
fn depth_under(in: Varyings, at: vec2f, surface: Surface) -> f32 {
    let pixel = vec2u(clamp(at, vec2f(0), view.size - 1));
    return max(dot(in.position - world_position(at, min(depth_at(pixel), 1e6)), surface.smooth_normal), 0);
}

fn refracted_color(in: Varyings, surface: Surface, eye: vec3f) -> vec3f {
    // In metres. Beyond this distance, screen-space refraction has too little to go on.
    const MAX_DISTANCE = 2.0;
    let distance = min(depth_under(in, in.at.xy, surface) / max(dot(eye, surface.smooth_normal), 0.1), MAX_DISTANCE);
    let bending = 1 - 1 / material.ior;
    let end = vec4f(in.position + (bending * (surface.smooth_normal - surface.normal) - eye) * distance, 1) * view.view_from_world;
    // An object in front of the surface must not show in the refraction.
    let at = select(in.at.xy, project(end), depth_under(in, project(end), surface) > 0);
    return sample_color_mips(at, lobe_mip(2 * bending * surface.roughness * surface.roughness, distance, -end.z));
}
