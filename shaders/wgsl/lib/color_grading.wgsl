// Colour grading: white balance, contrast and saturation in linear light, and a 3D look-up table with tetrahedral
// interpolation.

import specula::srgb::{srgb_decode, luminance, srgb_encode};

struct Grading {
    white_balance: mat3x4f,
    contrast: f32,
    @size(12) saturation: f32,
}

struct Lut {
    // Together they map a colour to its continuous index.
    scale: vec3f,
    side: f32,
    offset: vec3f,
    // Red changes fastest.
    entries: array<vec4f>,
}

var<uniform> grading: Grading;
var<storage> lut: Lut;

fn graded(color: vec3f) -> vec3f {
    const MIDDLE_GREY = 0.18;
    // The limit keeps the power finite.
    let balanced = clamp((grading.white_balance * color).rgb, vec3f(0), vec3f(1e6));
    let stretched = MIDDLE_GREY * pow(max(balanced / MIDDLE_GREY, vec3f(1e-20)), vec3f(grading.contrast));
    let contrasted = select(stretched, vec3f(0), balanced == vec3f(0));
    let grey = vec3f(luminance(contrasted));
    return max(grey + (contrasted - grey) * grading.saturation, vec3f(0));
}

fn looked_up(display: vec3f) -> vec3f {
    let at = clamp(srgb_encode(display) * lut.scale + lut.offset, vec3f(0), vec3f(lut.side - 1));
    let cell = min(floor(at), vec3f(lut.side - 2));
    let within = at - cell;
    // The tetrahedron's edges go from the cell's first corner to its last, along the axes in the order of `within`.
    let most = max(max(within.x, within.y), within.z);
    let least = min(min(within.x, within.y), within.z);
    let middle = dot(within, vec3f(1)) - most - least;
    let second = cell + step(vec3f(most), within);
    let third = cell + 1 - step(within, vec3f(least));
    let encoded = entry(cell) * (1 - most) + entry(second) * (most - middle) + entry(third) * (middle - least) + entry(cell + 1) * least;
    return srgb_decode(max(encoded, vec3f(0)));
}

fn entry(index: vec3f) -> vec3f {
    return lut.entries[u32(index.x + lut.side * (index.y + lut.side * index.z))].rgb;
}
