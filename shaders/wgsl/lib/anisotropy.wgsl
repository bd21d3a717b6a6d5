// Anisotropic GGX, as in KHR_materials_anisotropy: the lobe keeps its width along the bitangent, and widens along the
// tangent.

import specula::finish::ANISOTROPY;
import specula::ggx::sample_weight;
import specula::math::{PI, direction_or_zero, tangent_frame};
import specula::surface::Surface;

fn is_anisotropic(surface: Surface) -> bool {
    return ANISOTROPY && surface.anisotropy > 0;
}

// GGX's alpha along the tangent and along the bitangent.
fn lobe_alphas(surface: Surface) -> vec2f {
    let alpha = surface.roughness * surface.roughness;
    return vec2f(mix(alpha, 1, surface.anisotropy * surface.anisotropy), alpha);
}

// The roughness along the lobe's long axis.
fn widest_roughness(surface: Surface) -> f32 {
    return select(surface.roughness, sqrt(lobe_alphas(surface).x), is_anisotropic(surface));
}

fn anisotropy_frame(surface: Surface) -> mat3x3f {
    return tangent_frame(surface.normal, surface.anisotropy_direction);
}

// The distribution times the visibility term, for directions in the frame of the anisotropy.
fn anisotropic_ggx(light: vec3f, eye: vec3f, half_vector: vec3f, alphas: vec2f) -> f32 {
    let stretched = half_vector / vec3f(alphas, 1);
    let length_squared = dot(stretched, stretched);
    let ndf = 1 / (PI * alphas.x * alphas.y * length_squared * length_squared);
    let masking = saturate(light.z) * length(eye * vec3f(alphas, 1)) + saturate(eye.z) * length(light * vec3f(alphas, 1));
    return ndf * 0.5 / max(masking, 1e-7);
}

// One of the slices across the tangent into which the lobe is cut, so that each is a lookup in a prefiltered image.
struct LobeSlice {
    normal: vec3f,
    // As wide as the gap to the next slice, so that no light falls between them.
    alpha: f32,
    weight: f32,
}

const LOBE_SLICES = 16.0;

// The slices are the quantiles of GGX's slopes along the tangent, weighted by their visibility.
fn lobe_slice(surface: Surface, eye: vec3f, index: f32) -> LobeSlice {
    let alphas = lobe_alphas(surface);
    let stretch = sqrt(max(alphas.x * alphas.x - alphas.y * alphas.y, 0));
    let quantile = (2 * index + 1) / LOBE_SLICES - 1;
    let secant = inverseSqrt(1 - quantile * quantile);
    let slope = stretch * quantile * secant;
    let gap = 2 / LOBE_SLICES * stretch * secant * secant * secant / (1 + slope * slope);

    let tilted = surface.normal + anisotropy_frame(surface)[0] * slope;
    let normal = normalize(tilted);
    let unshadowed = sample_weight(dot(reflect(-eye, normal), surface.normal), saturate(dot(eye, surface.normal)), alphas.x);
    return LobeSlice(normal, max(alphas.y, min(gap, alphas.x)), max(dot(tilted, eye), 0) * unshadowed + 1e-6);
}

// Turns a sample of the isotropic lobe of `widest_roughness` into one of the anisotropic lobe, by scaling its
// microfacet's slope along the bitangent.
fn narrowed_direction(direction: vec3f, surface: Surface, eye: vec3f) -> vec3f {
    if !is_anisotropic(surface) {
        return direction;
    }
    let frame = anisotropy_frame(surface);
    let alphas = lobe_alphas(surface);
    let microfacet = (direction + eye) * frame * vec3f(1, alphas.y / max(alphas.x, 1e-6), 1);
    return reflect(-eye, frame * direction_or_zero(microfacet));
}
