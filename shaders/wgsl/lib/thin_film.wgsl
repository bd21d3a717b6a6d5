// Thin-film interference, by Belcour and Barla's method as KHR_materials_iridescence gives it: the Airy series is
// integrated over the spectrum in the Fourier domain, where the CIE colour matching functions are Gaussians.

import specula::ggx::schlick_weight;
import specula::math::PI;

const REC709_FROM_XYZ = mat3x3f(
    3.2404542, -0.9692660, 0.0556434,
    -1.5371385, 1.8760108, -0.2040259,
    -0.4985314, 0.0415560, 1.0572252,
);

// The reflectance of a film over a base whose F0 in air is `base`. The thickness is in nanometres.
fn thin_film_reflectance(cosine: f32, base: vec3f, film_ior: f32, thickness: f32) -> vec3f {
    // A film of no thickness is air.
    let ior = mix(1, film_ior, smoothstep(0, 0.03, thickness));
    let inner_cosine = sqrt(saturate(1 - (1 - cosine * cosine) / (ior * ior)));
    let base_amplitude = sqrt(clamp(base, vec3f(0), vec3f(0.9999)));
    let base_ior = (1 + base_amplitude) / (1 - base_amplitude);
    let top = interface_reflectance(vec3f(ior), 1, cosine).x;
    let bottom = interface_reflectance(base_ior, ior, inner_cosine);

    let path_difference = 2 * ior * thickness * inner_cosine;
    let phase_shift = select(vec3f(PI), vec3f(2 * PI), base_ior < vec3f(ior));
    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let escaped = (1 - top) * (1 - top) * bottom / (1 - round_trip);
    let amplitude = 2 * (escaped - (1 - top));
    let fringes = sqrt(round_trip) * fringe_color(path_difference, phase_shift)
        + round_trip * fringe_color(2 * path_difference, 2 * phase_shift);
    return saturate(top + escaped + amplitude * fringes);
}

// Schlick's Fresnel term between two media.
fn interface_reflectance(inner_ior: vec3f, outer_ior: f32, cosine: f32) -> vec3f {
    let amplitude = (inner_ior - outer_ior) / (inner_ior + outer_ior);
    return mix(amplitude * amplitude, vec3f(1), schlick_weight(cosine));
}

// The colour of one order of interference. The Gaussians are X, Y, Z and the second peak of X.
fn fringe_color(path_difference: f32, shift: vec3f) -> vec3f {
    // In nanometres.
    const WAVE_NUMBER = vec4f(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    const VARIANCE = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const AREA = vec4f(0.84659, 1.00022, 1.00112, 0.15387);
    let phase = 2 * PI * path_difference;
    let waves = AREA * cos(WAVE_NUMBER * phase + shift.xyzx) * exp(-VARIANCE * phase * phase);
    return REC709_FROM_XYZ * (waves.xyz + vec3f(waves.w, 0, 0));
}
