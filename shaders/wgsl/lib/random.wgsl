// Random numbers and directions for Monte Carlo sampling. They depend on the seed alone, so a frame can be repeated.

import specula::math::{PI, tangent_frame};

var<private> random_state: u32;

// The PCG hash, as Jarzynski and Olano recommend it in "Hash Functions for GPU Rendering".
fn hash(value: u32) -> u32 {
    let state = value * 747796405 + 2891336453;
    let word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737;
    return (word >> 22) ^ word;
}

fn seed_random(pixel: vec2u, sample: u32) {
    random_state = hash(pixel.x + hash(pixel.y + hash(sample)));
}

// From 0 up to 1.
fn random() -> f32 {
    random_state = hash(random_state);
    return f32(random_state >> 8) / 16777216;
}

// A low-discrepancy point of the unit square. The points of any few neighbouring pixels cover it evenly, and so do
// those of a pixel's successive samples: both step along a Kronecker sequence, the pixels in Morton order.
fn stratified(pixel: vec2u, sample: u32) -> vec2f {
    // As fractions of 2^32: the R2 sequence's steps, and those of the golden ratio and of the square root of 2.
    const PIXEL_STEP = vec2u(3242174889, 2447445414);
    const SAMPLE_STEP = vec2u(2654435769, 1779033704);
    var spread = pixel & vec2u(0xffff);
    spread = (spread | (spread << vec2u(8))) & vec2u(0x00ff00ff);
    spread = (spread | (spread << vec2u(4))) & vec2u(0x0f0f0f0f);
    spread = (spread | (spread << vec2u(2))) & vec2u(0x33333333);
    spread = (spread | (spread << vec2u(1))) & vec2u(0x55555555);
    return vec2f(((spread.x | (spread.y << 1)) * PIXEL_STEP + sample * SAMPLE_STEP) >> vec2u(8)) / 16777216;
}

// Maps the unit square to a hemisphere, with a density that goes as the cosine.
fn cosine_direction(normal: vec3f, square: vec2f) -> vec3f {
    let azimuth = 2 * PI * square.y;
    return tangent_frame(normal, vec3f(0.8, 0.36, 0.48)) * vec3f(sqrt(square.x) * vec2f(cos(azimuth), sin(azimuth)), sqrt(1 - square.x));
}
