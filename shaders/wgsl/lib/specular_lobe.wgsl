// The specular lobe under one light, with specular anti-aliasing by NDF filtering.
//
// A curved surface has a range of normals within one pixel, so the distribution is convolved with a Gaussian of that
// width. The result is close to a mix of GGX, which keeps the original tails, and a Gaussian core. A higher roughness
// alone would widen the tails too, and put a halo around each highlight on chrome.

import specula::anisotropy::{anisotropic_ggx, anisotropy_frame, is_anisotropic, lobe_alphas};
import specula::ggx::{beckmann_distribution, ggx_distribution, smith_visibility};
import specula::sphere_light::sphere_light_distribution;
import specula::surface::Surface;

// Keeps the highlight of a light with no size finite.
const MIN_ALPHA = 0.002;
// The Gaussian's radius in pixels. At this width its sum over the pixels varies by 3% with its position.
const NDF_FILTER_PIXELS = 0.7;
const MAX_NDF_FILTER = 0.35;

// The distribution times the visibility term, for a sphere light whose angular radius has the sine `spread`.
fn specular_lobe(surface: Surface, light: vec3f, eye: vec3f, half_vector: vec3f, spread: f32) -> f32 {
    let filter_width = min(NDF_FILTER_PIXELS * surface.bend, MAX_NDF_FILTER);
    let filter_variance = filter_width * filter_width;
    let light_variance = 0.25 * spread * spread;
    if is_anisotropic(surface) {
        let frame = anisotropy_frame(surface);
        let alphas = max(lobe_alphas(surface), vec2f(MIN_ALPHA));
        return anisotropic_ggx(light * frame, eye * frame, half_vector * frame, sqrt(alphas * alphas + light_variance + filter_variance));
    }
    let alpha = max(surface.roughness * surface.roughness, MIN_ALPHA);
    let n_h = dot(surface.normal, half_vector);
    let variance = alpha * alpha + light_variance + filter_variance;
    let core = filter_variance / variance;
    let widened = sqrt(min(alpha * alpha + core * filter_variance, 1));
    // Where the spread is the constant 0, the compiler drops the sphere light's code.
    let ggx = select(sphere_light_distribution(surface.normal, light, half_vector, widened, spread), ggx_distribution(n_h, widened), spread == 0);
    let ndf = mix(ggx, beckmann_distribution(n_h, variance), core);
    return ndf * smith_visibility(saturate(dot(surface.normal, light)), saturate(dot(surface.normal, eye)), alpha);
}
