
// The terrain's maps, for the shaders that stand on it.

const SIDE = 128.0;

var heights: texture_2d<f32>;
var heights_sampler: sampler;

fn ground_height(at: vec2f) -> f32 {
    return textureSampleLevel(heights, heights_sampler, at / (SIDE + 1) + 0.5, 0).r;
}

fn splat_uv(at: vec2f) -> vec2f {
    return at / SIDE + 0.5;
}
