// Exposure, colour grading and tone mapping.

import specula::color_grading::{graded, looked_up};
import specula::math::storable;

struct Post {
    // In pixels of the target.
    viewport_origin: vec2f,
    // The exposure divided by the pre-exposure.
    exposure: f32,
}

var<uniform> post: Post;
// With auto exposure, its red takes the place of `post.exposure`.
var metered_exposure: texture_2d<f32>;

// The variants of the Rust enum `Tonemap`.
const NEUTRAL = 1u;
const SHOULDER = 2u;
const AGX = 3u;
override TONEMAP = 0u;
override AUTO_EXPOSURE = false;
override COLOR_GRADING = false;
override LUT = false;

fn exposed(radiance: vec3f) -> vec3f {
    var exposure = post.exposure;
    if AUTO_EXPOSURE {
        exposure = textureLoad(metered_exposure, vec2u(0), 0).r;
    }
    return storable(radiance) * min(exposure, 1e25);
}

fn tone_mapped(radiance: vec3f) -> vec3f {
    var color = exposed(radiance);
    if COLOR_GRADING {
        color = graded(color);
    }
    if TONEMAP == NEUTRAL {
        color = neutral_shoulder(neutral_toe(color));
    } else if TONEMAP == SHOULDER {
        color = neutral_shoulder(color);
    } else if TONEMAP == AGX {
        color = agx(color);
    }
    if LUT {
        color = looked_up(color);
    }
    return color;
}

const FRESNEL = 0.04;

// The first half of Khronos PBR Neutral: it takes away a dielectric's reflection, so that base colours come out as
// they went in.
fn neutral_toe(color: vec3f) -> vec3f {
    let min_channel = min(min(color.r, color.g), min(color.b, 2 * FRESNEL));
    return color - (min_channel - min_channel * min_channel / (4 * FRESNEL));
}

// The second half: highlights roll off to white.
fn neutral_shoulder(color: vec3f) -> vec3f {
    const KNEE = 0.8 - FRESNEL;
    const DESATURATION = 0.15;
    let peak = max(max(color.r, color.g), max(color.b, KNEE));
    let compressed_peak = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return mix(vec3f(compressed_peak), color * (compressed_peak / peak), 1 / (DESATURATION * (peak - compressed_peak) + 1));
}

// AgX (Troy Sobotka), with the primaries and the curve of Blender's version: a sigmoid over the logarithm of each
// channel, in a gamut that is inset so that no colour stays pure as it brightens.
fn agx(color: vec3f) -> vec3f {
    // From and to linear sRGB, by way of Rec. 2020.
    const INSET = mat3x3f(0.544908, 0.140440, 0.088827, 0.373779, 0.754110, 0.178877, 0.081385, 0.105434, 0.732250);
    const OUTSET = mat3x3f(1.964551, -0.299322, -0.164368, -0.855858, 1.326451, -0.238225, -0.108867, -0.027084, 1.402665);
    const GAMMA = 2.4;
    // Middle grey stays as it is. The curve runs from 10 stops below it to 6.5 above, with this slope there.
    const PIVOT = pow(0.18, 1 / GAMMA);
    const SLOPE = 2.4 / 16.5;
    let stops = clamp(log2(max(INSET * color, vec3f(1e-10)) / 0.18), vec3f(-10), vec3f(6.5));
    // Each half is the line through the pivot, bent so that it ends at 0 or at 1.
    const TOE = pow(PIVOT, -1.5) - pow(10 * SLOPE, -1.5);
    const HEAD = pow(1 - PIVOT, -1.5) - pow(6.5 * SLOPE, -1.5);
    let line = SLOPE * stops;
    let bend = select(vec3f(HEAD), vec3f(TOE), line < vec3f(0)) * abs(line) * sqrt(abs(line));
    let encoded = PIVOT + line * pow(1 + bend, vec3f(-1 / 1.5));
    return saturate(OUTSET * pow(max(encoded, vec3f(1e-6)), vec3f(GAMMA)));
}
