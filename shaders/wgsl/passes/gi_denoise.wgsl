// One level of the edge-avoiding a-trous filter of diffuse GI. Its weights go by geometry alone, so it keeps the
// light's energy. The wider levels fade out as a texel collects samples.

import specula::gi::{gi, gi_direction, gi_guide, gi_light, gi_pixel, gi_weight, unpack_gi_guide};
import specula::view::{center, world_position};

var<uniform> level: u32;
var next_light: texture_storage_2d<rgba16float, write>;
var next_direction: texture_storage_2d<rgba16float, write>;

// The samples that a filtered texel should average, for its light and for its contact shadows. A level averages four
// times as many as the level before.
const WANTED_SAMPLES = vec2f(2048, 96);

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(next_light);
    if any(id.xy >= size) {
        return;
    }
    let guide = unpack_gi_guide(textureLoad(gi_guide, id.xy, 0));
    let position = world_position(center(gi_pixel(id.xy)), guide.depth);
    let samples = f32(max(guide.age, 1) * gi.rays * gi.still_samples);
    let strength = saturate(0.5 * log2(WANTED_SAMPLES / samples) - f32(level));
    let light = textureLoad(gi_light, id.xy, 0);
    let direction = textureLoad(gi_direction, id.xy, 0);
    var sum = mat2x4f(light, direction);
    var total = 1.0;
    for (var tap = 0; tap < select(0, 8, strength.x > 0 && guide.depth != 0); tap++) {
        let cell = tap + tap / 4;
        let offset = vec2i(cell % 3, cell / 3) - 1;
        let unclamped = vec2u(vec2i(id.xy) + (offset << vec2u(level)));
        let texel = min(unclamped, size - 1);
        let weight = gi_weight(texel, position, guide.normal, guide.depth) * exp2(-f32(dot(offset, offset))) * f32(all(unclamped == texel));
        sum += weight * mat2x4f(textureLoad(gi_light, texel, 0), textureLoad(gi_direction, texel, 0));
        total += weight;
    }
    textureStore(next_light, id.xy, mix(light, sum[0] / total, strength.x));
    textureStore(next_direction, id.xy, mix(direction, sum[1] / total, strength.xxxy));
}
