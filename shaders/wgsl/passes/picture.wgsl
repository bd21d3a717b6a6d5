// A view's colour into the first mip of a texture that rays read. Its edges fill the rest.

import specula::math::storable;
import specula::response::linear;
import specula::view::{center, view};

// The pixels along a texel: 1 or 2.
var<uniform> stride: u32;
var color: texture_2d<f32>;
var picture: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(picture)) {
        let radiance = textureSampleLevel(color, linear, center(id.xy) * f32(stride) / view.size, 0).rgb;
        textureStore(picture, id.xy, vec4f(storable(radiance), 1));
    }
}
