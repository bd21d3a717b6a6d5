// How much of the light around it a surface sends to the eye.

import specula::finish::FINISHED;
import specula::ggx::{distribution, fibres, grazing, visibility};
import specula::sphere_light::spread_distribution;
import specula::math::PI;
import specula::surface::{DIELECTRIC, Surface};

// The split sum's A and B, and what a white sheen reflects, over the square root of n.v and over roughness, from edge to edge.
var brdf_table: texture_2d<f32>;
var linear: sampler;

const TABLE_SIDE = 32.0;
// Keeps the highlight of a light with no size finite.
const LEAST_ALPHA = 0.002;

struct Response {
    // The pixel's one reflection weight.
    specular: vec3f,
    diffuse: vec3f,
    // What multiple scattering and the reflectivity make of a highlight.
    compensation: vec3f,
    // What scales the sheen under a light, and under even light.
    sheen: vec2f,
    // The share of light that gets past the clearcoat.
    uncoated: f32,
}

// One number for the reflectance of a surface that faces the eye.
fn mean_head_on(surface: Surface) -> f32 {
    return dot(mix(surface.dielectric, surface.color, surface.metallic), vec3f(1.0 / 3));
}

fn split_sum(n_v: f32, roughness: f32) -> vec2f {
    return tabled(n_v, roughness).xy;
}

fn tabled(n_v: f32, roughness: f32) -> vec3f {
    let at = vec2f(sqrt(saturate(n_v)), roughness) * (TABLE_SIDE - 1) + 0.5;
    return textureSampleLevel(brdf_table, linear, at / TABLE_SIDE, 0).xyz;
}

// What single scattering loses scatters again and again, tinted by the mean Fresnel term each
// time. That is a geometric series (Fdez-Aguera).
fn scattered(head_on: vec3f, sum: vec2f) -> vec3f {
    let lost = 1 - sum.x - sum.y;
    return 1 / (1 - lost * mix(head_on, vec3f(1), 1.0 / 21));
}

// What a non-metal reflects of even light.
fn dielectric_share(head_on: vec3f, edge: f32, sum: vec2f) -> vec3f {
    return (head_on * sum.x + edge * sum.y) * scattered(head_on, sum);
}

// Each layer gets what those above it leave: clearcoat, sheen, specular, diffuse.
fn respond(surface: Surface, eye: vec3f) -> Response {
    let n_v = dot(surface.normal, eye);
    var uncoated = 1.0;
    var sheen = vec2f(0);
    if FINISHED {
        let coat = dielectric_share(DIELECTRIC, 1, split_sum(dot(surface.clearcoat_normal, eye), surface.clearcoat_roughness)).x;
        uncoated = saturate(1 - coat * surface.clearcoat * surface.reflectivity);
        // The model of fibres gains energy at the very edge, which is taken back here.
        let reflected = tabled(n_v, surface.sheen_roughness).z;
        sheen = vec2f(1, reflected) / max(reflected, 1);
    }
    let left = uncoated * (1 - sheen.y * most_of(surface.sheen));
    let sum = split_sum(n_v, surface.roughness);
    let factor = array(scattered(surface.dielectric, sum), scattered(surface.color, sum));
    let plain = dielectric_share(surface.dielectric, surface.dielectric_edge, sum) * surface.reflectivity;
    let metal = (surface.color * sum.x + sum.y) * factor[1] * surface.reflectivity;
    return Response(
        mix(plain, metal, surface.metallic) * left,
        surface.color * (saturate(1 - most_of(plain)) * (1 - surface.metallic) * left),
        mix(factor[0], factor[1], surface.metallic) * (surface.reflectivity * left),
        sheen * uncoated,
        uncoated,
    );
}

fn most_of(color: vec3f) -> f32 {
    return max(max(color.r, color.g), color.b);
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
    let fresnel = mix(head_on, vec3f(mix(surface.dielectric_edge, 1, surface.metallic)), grazing(dot(eye, halfway)));
    // The sun's spread is a constant, so it does not pay for the longer way.
    let facets = select(spread_distribution(surface.normal, light, halfway, alpha, spread), distribution(dot(surface.normal, halfway), alpha), spread == 0);
    let lobe = facets * visibility(n_l, n_v, alpha);
    var sent = response.diffuse / PI + fresnel * lobe * response.compensation;
    if FINISHED {
        sent += surface.sheen * (response.sheen.x * fibres(dot(surface.normal, halfway), n_l, n_v, surface.sheen_roughness));
    }
    return sent * n_l;
}
