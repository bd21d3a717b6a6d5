// The highlight of a light that has a size.

import specula::math::{PI, direction_or_zero, ramp};

// GGX's distribution, averaged over a round light whose angular radius has the sine `spread`.
//
// The normals that mirror the light into the eye fill an ellipse: `spread / 2` in the plane of both,
// and wider by `1 / n.v` across it. The lobe is stretched by that. Its shape goes from GGX's to the
// ellipse itself, in the ratio that leaves GGX's far tail as it was. Both shapes sum to 1, so the
// energy is that of a point, and a polished surface shows the light's own outline and radiance.
fn spread_distribution(normal: vec3f, light: vec3f, halfway: vec3f, n_v: f32, alpha: f32, spread: f32) -> f32 {
    let ellipse = min(0.5 * spread / vec2f(1, max(n_v, 1e-3)), vec2f(1));
    let widths = alpha * alpha + ellipse * ellipse;
    let area = sqrt(widths.x * widths.y);

    let n_h = dot(normal, halfway);
    let across = dot(normal, direction_or_zero(cross(light, halfway)));
    let off = max(1 - n_h * n_h, 0);
    let x = mix(off / widths.x, off / widths.y, saturate(across * across / max(off, 1e-12)));

    let ggx = 1 / ((x + n_h * n_h) * (x + n_h * n_h));
    let blur = clamp(4 * alpha * inverseSqrt(area), 0.1, 1);
    return mix(1 - ramp(1 - blur, 1 + blur, x), ggx, saturate(alpha * alpha / area)) / (PI * area);
}
