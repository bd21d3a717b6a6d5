// The specular highlight of a sphere light (a punctual light with a radius).

import specula::math::{PI, direction_or_zero};

// GGX's normal distribution, averaged over a sphere light whose angular radius has the sine `spread`.
//
// The normals that mirror the light into the eye fill an ellipse: `spread / 2` in the plane of both,
// and wider by `1 / l.h` across it. GGX's slopes are a uniform sphere in stereographic projection, so
// their share within a circle is a cap's area. The ellipse is squeezed into that circle, and `alpha`
// goes along with the squeeze, which keeps the streak of a grazing light. With no spread this is GGX,
// and with no roughness the light's own outline and radiance.
fn sphere_light_distribution(normal: vec3f, light: vec3f, half_vector: vec3f, alpha: f32, spread: f32) -> f32 {
    let a2 = alpha * alpha;
    let ellipse = min(0.5 * spread / vec2f(1, max(dot(light, half_vector), 1e-3)), vec2f(1));
    let n_h = dot(normal, half_vector);
    let across = dot(normal, direction_or_zero(cross(light, half_vector)));

    // The next four values are squared. `1 - a2` takes sines to GGX's slopes.
    let radii = ellipse * ellipse * (1 - a2);
    let widths = a2 + radii;
    let off = max(1 - n_h * n_h, 0) * (1 - a2);
    let squeezed = off - min(across * across * (1 - a2), off) * (1 - widths.x / widths.y);

    let stretch = sqrt(widths.y / widths.x);
    let blur = a2 * stretch * (squeezed + widths.x) / (off + widths.x * stretch);
    let outside = blur + squeezed - radii.x;
    let root = sqrt(outside * outside + 4 * blur * radii.x);
    // Two forms of one value, each exact where the other cancels.
    let fraction_per_area = select(2 * blur / (root + abs(outside)), (root - outside) / max(2 * radii.x, 1e-12), outside < 0);
    return fraction_per_area / (PI * root * stretch);
}
