// Six-point cubic convolution in nine bilinear taps, which form a cross. The two middle texels of each axis share a tap.
//
// Catmull-Rom's four points shift fine detail by too little, and that error adds up in a history that is resampled in
// every frame.

import specula::response::linear;

// The kernel's slope at 2 texels. 0 is Catmull-Rom, and Lanczos-3 has 0.21.
const OUTER_SLOPE = 0.19;

// `at` is in texels. The result may overshoot its texels.
fn sample_bicubic(image: texture_2d<f32>, at: vec2f) -> vec4f {
    let base = floor(at - 0.5) + 0.5;
    let f = at - base;
    let g = 1 - f;
    // The weights of the texels at -2, -1, 2 and 3 from `base`.
    let inner_slope = 0.5 + 2 * OUTER_SLOPE;
    let w0 = f * g * g * OUTER_SLOPE;
    let w1 = -f * g * (g * inner_slope + f * OUTER_SLOPE);
    let w2 = -f * g * (f * inner_slope + g * OUTER_SLOPE);
    let w3 = f * g * f * OUTER_SLOPE;
    // The middle two take the rest, so that a ramp stays a ramp.
    let outer = w0 + w1 + w2 + w3;
    let middle = base + (f + 2 * w0 + w1 - 2 * w2 - 3 * w3) / (1 - outer);
    return sample_at(image, middle) * (1 - outer.x - outer.y)
        + along_axes(image, middle, base - 2, w0) + along_axes(image, middle, base - 1, w1)
        + along_axes(image, middle, base + 2, w2) + along_axes(image, middle, base + 3, w3);
}

// One tap in the row of `middle`, and one in its column.
fn along_axes(image: texture_2d<f32>, middle: vec2f, ends: vec2f, weights: vec2f) -> vec4f {
    return sample_at(image, vec2f(ends.x, middle.y)) * weights.x + sample_at(image, vec2f(middle.x, ends.y)) * weights.y;
}

fn sample_at(image: texture_2d<f32>, at: vec2f) -> vec4f {
    return textureSampleLevel(image, linear, at / vec2f(textureDimensions(image)), 0);
}
