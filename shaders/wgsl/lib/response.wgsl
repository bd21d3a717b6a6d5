// How much of the light around it a surface sends to the eye.

import specula::ggx::{grazing, visibility};
import specula::highlight::spread_distribution;
import specula::math::PI;
import specula::surface::Surface;

// The split sum's A and B, over the square root of n.v and over roughness, from edge to edge.
var brdf_table: texture_2d<f32>;
var linear: sampler;

// Keeps the highlight of a light with no size finite.
const LEAST_ALPHA = 0.002;

struct Response {
    // The pixel's one reflection weight.
    specular: vec3f,
    diffuse: vec3f,
    // What multiple scattering and the reflectivity make of a highlight.
    compensation: vec3f,
}

// One number for the reflectance of a surface that faces the eye.
fn mean_head_on(surface: Surface) -> f32 {
    return dot(mix(surface.dielectric, surface.color, surface.metallic), vec3f(1.0 / 3));
}

fn split_sum(n_v: f32, roughness: f32) -> vec2f {
    let size = vec2f(textureDimensions(brdf_table));
    let at = vec2f(sqrt(saturate(n_v)), roughness) * (size - 1) + 0.5;
    return textureSampleLevel(brdf_table, linear, at / size, 0).xy;
}

// What single scattering loses scatters again and again, tinted by the mean Fresnel term each
// time. That is a geometric series (Fdez-Aguera).
fn scattered(head_on: vec3f, sum: vec2f) -> vec3f {
    let lost = 1 - sum.x - sum.y;
    return 1 / (1 - lost * mix(head_on, vec3f(1), 1.0 / 21));
}

fn respond(surface: Surface, eye: vec3f) -> Response {
    let sum = split_sum(dot(surface.normal, eye), surface.roughness);
    let factor = array(scattered(surface.dielectric, sum), scattered(surface.color, sum));
    let coat = (surface.dielectric * sum.x + sum.y) * factor[0] * surface.reflectivity;
    let metal = (surface.color * sum.x + sum.y) * factor[1] * surface.reflectivity;
    return Response(
        mix(coat, metal, surface.metallic),
        surface.color * saturate(1 - coat) * (1 - surface.metallic),
        mix(factor[0], factor[1], surface.metallic) * surface.reflectivity,
    );
}

// The radiance toward the eye for each lux from one direction.
fn respond_to(light: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    return respond_to_ball(light, 0, surface, response, eye);
}

// The same from a round light, whose angular radius has the sine `spread`.
fn respond_to_ball(light: vec3f, spread: f32, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    let n_l = saturate(dot(surface.normal, light));
    let n_v = saturate(dot(surface.normal, eye));
    let halfway = normalize(light + eye + surface.normal * 1e-6);
    let alpha = max(surface.roughness * surface.roughness, LEAST_ALPHA);
    let head_on = mix(surface.dielectric, surface.color, surface.metallic);
    let fresnel = mix(head_on, vec3f(1), grazing(dot(eye, halfway)));
    let lobe = spread_distribution(surface.normal, light, halfway, n_v, alpha, spread) * visibility(n_l, n_v, alpha);
    return (response.diffuse / PI + fresnel * lobe * response.compensation) * n_l;
}
