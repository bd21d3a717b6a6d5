// Downsamples one mip of the scene colour with a 2 x 2 box filter. The finer mip is exactly twice as large.

import specula::response::linear;
import specula::view::center;

var finer: texture_2d<f32>;
var coarser: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(coarser);
    if all(id.xy < size) {
        textureStore(coarser, id.xy, textureSampleLevel(finer, linear, center(id.xy) / vec2f(size), 0));
    }
}
