// The GGX microfacet model, with Smith's height-correlated masking. `alpha` is roughness squared.

import specula::math::PI;

// The normal distribution function, D.
fn ggx_distribution(n_h: f32, alpha: f32) -> f32 {
    let a2 = alpha * alpha;
    let d = n_h * n_h * a2 + max(1 - n_h * n_h, 0);
    return a2 / (PI * d * d);
}

// The distribution of Gaussian slopes. `variance` is alpha squared.
fn beckmann_distribution(n_h: f32, variance: f32) -> f32 {
    let cos2 = clamp(n_h * n_h, 1e-4, 1);
    return exp((cos2 - 1) / (cos2 * variance)) / (PI * variance * cos2 * cos2);
}

// The square root in Smith's masking term.
fn smith_root(cosine: f32, alpha: f32) -> f32 {
    return sqrt(mix(cosine * cosine, 1, alpha * alpha));
}

// The visibility term, V: masking and shadowing over `4 n.l n.v`.
fn smith_visibility(n_l: f32, n_v: f32, alpha: f32) -> f32 {
    return 0.5 / max(n_l * smith_root(n_v, alpha) + n_v * smith_root(n_l, alpha), 1e-7);
}

// The weight of F90 against F0 in Schlick's Fresnel term.
fn schlick_weight(cosine: f32) -> f32 {
    let x = saturate(1 - cosine);
    return x * x * x * x * x;
}

// Samples the distribution of visible normals (VNDF), with z as the normal. Stretched to a hemisphere, the visible
// normals are the eye plus a point of a spherical cap (Dupuy and Benyoub).
fn sample_visible_normal(eye: vec3f, alpha: f32, random: vec2f) -> vec3f {
    let stretched = normalize(vec3f(eye.xy * alpha, eye.z));
    let z = mix(1, -stretched.z, random.x);
    let azimuth = 2 * PI * random.y;
    let normal = stretched + vec3f(sqrt(saturate(1 - z * z)) * vec2f(cos(azimuth), sin(azimuth)), z);
    return normalize(vec3f(normal.xy * alpha, max(normal.z, 1e-7)));
}

// The weight of a VNDF sample, G2 / G1.
fn sample_weight(n_l: f32, n_v: f32, alpha: f32) -> f32 {
    let clamped_n_l = max(n_l, 0);
    return 2 * clamped_n_l * smith_visibility(clamped_n_l, n_v, alpha) * (n_v + smith_root(n_v, alpha));
}

// The sheen BRDF: Estevez and Kulla's distribution, with Neubelt and Pettineo's visibility term.
fn sheen_brdf(n_h: f32, n_l: f32, n_v: f32, roughness: f32) -> f32 {
    let power = 1 / max(roughness * roughness, 0.01);
    let ndf = (2 + power) * pow(max(1 - n_h * n_h, 1e-6), 0.5 * power) / (2 * PI);
    return ndf / max(4 * (n_l + n_v - n_l * n_v), 1e-3);
}
