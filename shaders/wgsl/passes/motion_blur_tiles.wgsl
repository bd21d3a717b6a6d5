// Motion blur: the longest streak of each tile, along one axis at a time.

import specula::motion_blur::longer;

// The texels of `finer` that one texel covers: a row or a column.
var<uniform> block: vec2u;
var finer: texture_2d<f32>;
var longest: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(longest)) {
        var streak = vec2f(0);
        for (var step = 0u; step < block.x * block.y; step++) {
            let texel = id.xy * block + min(vec2u(step), block - 1);
            streak = longer(streak, textureLoad(finer, min(texel, textureDimensions(finer) - 1), 0).xy);
        }
        textureStore(longest, id.xy, vec4f(streak, 0, 0));
    }
}
