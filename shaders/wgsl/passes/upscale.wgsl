// Spatial upscaling by a cubic filter, for a render scale below 1 with no TAA.

import specula::bicubic::sample_bicubic;
import specula::math::storable;
import specula::view::{center, view};

var color: texture_2d<f32>;
var upscaled: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(upscaled);
    if all(id.xy < size) {
        let at = center(id.xy) * view.size / vec2f(size) - view.jitter;
        // The least of the four nearest texels stops the dark ring around a bright light.
        let low = vec2u(max(at - 0.5, vec2f(0)));
        let high = min(low + 1, vec2u(view.size) - 1);
        let least = min(min(textureLoad(color, low, 0), textureLoad(color, high, 0)), min(textureLoad(color, vec2u(low.x, high.y), 0), textureLoad(color, vec2u(high.x, low.y), 0)));
        textureStore(upscaled, id.xy, vec4f(storable(max(sample_bicubic(color, at), least).rgb), 1));
    }
}
