// The atlas of small copies of the images that rays sample. Its cells are square, and one texel in the last mip.

import specula::response::linear;

var ray_textures: texture_2d<f32>;

override RAY_TEXTURES = false;

// Cells count from 1, and cell 0 is white. `cone` is the ray's width in UV units.
fn sample_ray_atlas(cell: u32, uv: vec2f, cone: f32) -> vec4f {
    if !RAY_TEXTURES {
        return vec4f(1);
    }
    let last_mip = textureNumLevels(ray_textures) - 1;
    let side = f32(1u << last_mip);
    let cells = textureDimensions(ray_textures) >> vec2u(last_mip);
    let mip = round(min(log2(max(cone * side, 1)), f32(last_mip)));
    let inset = 0.5 * exp2(mip) / side;
    let corner = vec2f(vec2u((cell - 1) % cells.x, (cell - 1) / cells.x));
    let texel = textureSampleLevel(ray_textures, linear, (corner + clamp(uv, vec2f(inset), vec2f(1 - inset))) / vec2f(cells), mip);
    return select(texel, vec4f(1), cell == 0);
}
