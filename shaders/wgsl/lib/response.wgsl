// The material's BRDF: Lambert diffuse, GGX specular with multiple-scattering compensation, sheen and clearcoat.

import specula::finish::MATERIAL_LAYERS;
import specula::ggx::{ggx_distribution, schlick_weight, sheen_brdf, smith_visibility};
import specula::math::PI;
import specula::sphere_light::sphere_light_distribution;
import specula::surface::{DIELECTRIC, Surface};

// The split-sum (DFG) lookup table: A and B, and the sheen's directional albedo. Its axes are the square root of n.v,
// and roughness, from edge to edge.
var brdf_table: texture_2d<f32>;
var linear: sampler;

const BRDF_TABLE_SIDE = 32.0;
// Keeps the highlight of a light with no size finite.
const MIN_ALPHA = 0.002;

// The terms of the BRDF that depend on the view direction alone.
struct Response {
    // The weight of indirect specular light: the specular directional albedo.
    specular: vec3f,
    // The diffuse albedo, less the energy that the layers above take.
    diffuse: vec3f,
    // The factor on direct highlights, for multiple scattering and for the entity's reflectivity.
    compensation: vec3f,
    // The factors on the sheen under direct light, and under indirect light.
    sheen: vec2f,
    // The fraction of light that passes the clearcoat.
    uncoated: f32,
}

// F0, the reflectance at normal incidence, averaged over the channels.
fn mean_f0(surface: Surface) -> f32 {
    return dot(mix(surface.dielectric, surface.color, surface.metallic), vec3f(1.0 / 3));
}

fn split_sum(n_v: f32, roughness: f32) -> vec2f {
    return sample_brdf_table(n_v, roughness).xy;
}

fn sample_brdf_table(n_v: f32, roughness: f32) -> vec3f {
    let texel = vec2f(sqrt(saturate(n_v)), roughness) * (BRDF_TABLE_SIDE - 1) + 0.5;
    return textureSampleLevel(brdf_table, linear, texel / BRDF_TABLE_SIDE, 0).xyz;
}

// The energy compensation for multiple scattering. The light that single scattering loses bounces on, tinted by the
// mean Fresnel term each time, which is a geometric series (Fdez-Aguera).
fn multiple_scattering(f0: vec3f, dfg: vec2f) -> vec3f {
    let lost = 1 - dfg.x - dfg.y;
    return 1 / (1 - lost * mix(f0, vec3f(1), 1.0 / 21));
}

// A dielectric's specular directional albedo.
fn dielectric_albedo(f0: vec3f, f90: f32, dfg: vec2f) -> vec3f {
    return (f0 * dfg.x + f90 * dfg.y) * multiple_scattering(f0, dfg);
}

// Evaluates the BRDF's view-dependent terms. Each layer gets the energy that those above it leave: clearcoat, sheen,
// specular, diffuse.
fn respond(surface: Surface, eye: vec3f) -> Response {
    let n_v = dot(surface.normal, eye);
    var uncoated = 1.0;
    var sheen = vec2f(0);
    if MATERIAL_LAYERS {
        let coat = dielectric_albedo(DIELECTRIC, 1, split_sum(dot(surface.clearcoat_normal, eye), surface.clearcoat_roughness)).x;
        uncoated = saturate(1 - coat * surface.clearcoat * surface.reflectivity);
        // The sheen BRDF gains energy at grazing angles, which is normalised away here.
        let reflected = sample_brdf_table(n_v, surface.sheen_roughness).z;
        sheen = vec2f(1, reflected) / max(reflected, 1);
    }
    let remaining = uncoated * (1 - sheen.y * max_channel(surface.sheen));
    let dfg = split_sum(n_v, surface.roughness);
    let factor = array(multiple_scattering(surface.dielectric, dfg), multiple_scattering(surface.color, dfg));
    let non_metal = dielectric_albedo(surface.dielectric, surface.dielectric_edge, dfg) * surface.reflectivity;
    let metal = (surface.color * dfg.x + dfg.y) * factor[1] * surface.reflectivity;
    return Response(
        mix(non_metal, metal, surface.metallic) * remaining,
        surface.color * (saturate(1 - max_channel(non_metal)) * (1 - surface.metallic) * remaining),
        mix(factor[0], factor[1], surface.metallic) * (surface.reflectivity * remaining),
        sheen * uncoated,
        uncoated,
    );
}

fn max_channel(color: vec3f) -> f32 {
    return max(max(color.r, color.g), color.b);
}

// The BRDF times n.l: the radiance toward the eye for each lux from one direction.
fn respond_to(light: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    return respond_to_sphere_light(light, 0, surface, response, eye);
}

// `respond_to` for a sphere light, whose angular radius has the sine `spread`.
fn respond_to_sphere_light(light: vec3f, spread: f32, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    let n_l = saturate(dot(surface.normal, light));
    let n_v = saturate(dot(surface.normal, eye));
    let half_vector = normalize(light + eye + surface.normal * 1e-6);
    let alpha = max(surface.roughness * surface.roughness, MIN_ALPHA);
    let f0 = mix(surface.dielectric, surface.color, surface.metallic);
    let fresnel = mix(f0, vec3f(mix(surface.dielectric_edge, 1, surface.metallic)), schlick_weight(dot(eye, half_vector)));
    // The sun's spread is the constant 0, so the compiler drops the sphere light's code for it.
    let ndf = select(sphere_light_distribution(surface.normal, light, half_vector, alpha, spread), ggx_distribution(dot(surface.normal, half_vector), alpha), spread == 0);
    let lobe = ndf * smith_visibility(n_l, n_v, alpha);
    var brdf = response.diffuse / PI + fresnel * lobe * response.compensation;
    if MATERIAL_LAYERS {
        brdf += surface.sheen * (response.sheen.x * sheen_brdf(dot(surface.normal, half_vector), n_l, n_v, surface.sheen_roughness));
    }
    return brdf * n_l;
}
