// Emulates a sampler's address modes and filters, for the layers of a texture array, which share one real sampler.

// The fields of the sampler state. It starts with two bits of address mode for u, and two for v.
const WRAP_REPEAT = 0u;
const WRAP_MIRROR = 1u;
const MAGNIFY_NEAREST = 0x10u;
const MINIFY_NEAREST = 0x20u;
const NEAREST_MIP = 0x40u;
const NO_MIPS = 0x80u;

// The level of detail of a pixel's footprint in an image. It is negative under magnification.
fn footprint_lod(uv: vec2f, size: vec2u) -> f32 {
    let across = dpdx(uv) * vec2f(size);
    let down = dpdy(uv) * vec2f(size);
    return 0.5 * log2(max(max(dot(across, across), dot(down, down)), 1e-12));
}

// `trilinear` must repeat.
fn sample_emulated(image: texture_2d_array<f32>, trilinear: sampler, uv: vec2f, layer: u32, state: u32) -> vec4f {
    let size = textureDimensions(image);
    let lod = footprint_lod(uv, size);
    let nearest = (state & select(MAGNIFY_NEAREST, MINIFY_NEAREST, lod > 0)) != 0;
    var mip = select(max(lod, 0), 0, (state & NO_MIPS) != 0);
    mip = select(mip, round(mip), nearest || (state & NEAREST_MIP) != 0);

    let texels = max(floor(vec2f(size) / exp2(ceil(mip))), vec2f(1));
    let wrap = vec2u(state, state >> 2) & vec2u(3);
    let folded = select(uv, 1 - abs(1 - 2 * fract(uv / 2)), wrap == vec2u(WRAP_MIRROR));
    let wrapped = select(clamp(folded, 0.5 / texels, 1 - 0.5 / texels), uv, wrap == vec2u(WRAP_REPEAT));
    return textureSampleLevel(image, trilinear, select(wrapped, (floor(wrapped * texels) + 0.5) / texels, nearest), layer, mip);
}
