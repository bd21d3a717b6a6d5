// Upscales linear depth to the output's size by the nearest sample, for the steps after TAA.

import specula::surface::depth_at;
import specula::view::{center, view};

var upscaled: texture_storage_2d<r32float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(upscaled);
    if all(id.xy < size) {
        textureStore(upscaled, id.xy, vec4f(depth_at(vec2u(center(id.xy) * view.size / vec2f(size)))));
    }
}
