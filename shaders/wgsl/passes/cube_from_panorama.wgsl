// Resamples an equirectangular image into a cube map, with enough samples that a small sun keeps its energy.

import specula::cube_maps::{cube_direction, sample_panorama};
import specula::math::storable;

var panorama: texture_2d<f32>;
var repeating: sampler;
var<uniform> gain: f32;
var cube: texture_storage_2d_array<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let side = textureDimensions(cube).x;
    let texels = f32(textureDimensions(panorama).x) / f32(4 * side);
    let mip = max(ceil(log2(texels)) - 1, 0);
    let taps = u32(clamp(ceil(2.5 * texels / exp2(mip)), 1, 5));
    var sum = vec3f(0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let uv = (vec2f(id.xy) + (vec2f(vec2u(tap % taps, tap / taps)) + 0.5) / f32(taps)) / f32(side);
        sum += sample_panorama(panorama, repeating, cube_direction(id.z, 2 * uv - 1), mip);
    }
    textureStore(cube, id.xy, id.z, vec4f(storable(sum * gain / f32(taps * taps)), 1));
}
