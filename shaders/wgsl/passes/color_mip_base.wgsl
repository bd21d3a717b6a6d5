// Copies the scene colour into mip 0 of a padded mip chain. Edge pixels repeat into the padding.

import specula::math::storable;
import specula::scene_color::sample_scene_color;
import specula::view::{center, view};

// The downsampling factor: 1 or 2.
var<uniform> stride: u32;
var base: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(base)) {
        let radiance = sample_scene_color(center(id.xy) * f32(stride) / view.size);
        textureStore(base, id.xy, vec4f(storable(radiance), 1));
    }
}
