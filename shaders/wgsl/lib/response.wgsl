// The material's BRDF: Lambert diffuse, GGX specular with multiple-scattering compensation, and its layers.

import specula::finish::{DIFFUSE_TRANSMISSION, IRIDESCENCE, MATERIAL_LAYERS};
import specula::ggx::{schlick_weight, sheen_brdf};
import specula::math::PI;
import specula::specular_lobe::specular_lobe;
import specula::surface::{DIELECTRIC, Surface};
import specula::thin_film::thin_film_reflectance;

// The split-sum (DFG) lookup table: A and B, and the sheen's directional albedo. Its axes are the square root of n.v,
// and roughness, from edge to edge.
var brdf_table: texture_2d<f32>;
var linear: sampler;

const BRDF_TABLE_SIDE = 32.0;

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
    // The specular reflectance at normal incidence, or the one that stands for a thin film at this angle.
    f0: vec3f,
    // The diffuse albedo for light from the far side.
    transmitted: vec3f,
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

// The F0 with which Schlick's Fresnel term has the reflectance of a surface's thin film, at this view angle.
fn iridescent_f0(surface: Surface, n_v: f32, f0: vec3f, f90: f32) -> vec3f {
    if !IRIDESCENCE || surface.iridescence <= 0 {
        return f0;
    }
    let film = thin_film_reflectance(saturate(n_v), f0 / max(f90, 1e-4), surface.iridescence_ior, surface.iridescence_thickness);
    let grazing = min(schlick_weight(n_v), 0.9999);
    return mix(f0, f90 * saturate((film - grazing) / (1 - grazing)), surface.iridescence);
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
    let dielectric_f0 = iridescent_f0(surface, n_v, surface.dielectric, surface.dielectric_edge);
    let metal_f0 = iridescent_f0(surface, n_v, surface.color, 1);
    let factor = array(multiple_scattering(dielectric_f0, dfg), multiple_scattering(metal_f0, dfg));
    let non_metal = dielectric_albedo(dielectric_f0, surface.dielectric_edge, dfg) * surface.reflectivity;
    let metal = (metal_f0 * dfg.x + dfg.y) * factor[1] * surface.reflectivity;
    let scattered = saturate(1 - max_channel(non_metal)) * (1 - surface.metallic) * remaining;
    // Specular transmission takes precedence.
    let through = select(0, surface.diffuse_transmission * saturate(1 - surface.transmission), DIFFUSE_TRANSMISSION);
    return Response(
        mix(non_metal, metal, surface.metallic) * remaining,
        surface.color * (scattered * (1 - through)),
        mix(factor[0], factor[1], surface.metallic) * (surface.reflectivity * remaining),
        sheen * uncoated,
        uncoated,
        mix(dielectric_f0, metal_f0, surface.metallic),
        surface.diffuse_transmission_color * (scattered * through),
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
    let fresnel = mix(response.f0, vec3f(mix(surface.dielectric_edge, 1, surface.metallic)), schlick_weight(dot(eye, half_vector)));
    let lobe = specular_lobe(surface, light, eye, half_vector, spread);
    var brdf = response.diffuse / PI + fresnel * lobe * response.compensation;
    if MATERIAL_LAYERS {
        brdf += surface.sheen * (response.sheen.x * sheen_brdf(dot(surface.normal, half_vector), n_l, n_v, surface.sheen_roughness));
    }
    if DIFFUSE_TRANSMISSION {
        return brdf * n_l + response.transmitted * (saturate(-dot(surface.normal, light)) / PI);
    }
    return brdf * n_l;
}
