// A view's colour into the first mip of a larger texture that rays read. Its edges fill the rest.

import specula::math::storable;
import specula::view::view;

var color: texture_2d<f32>;
var picture: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(picture)) {
        let radiance = textureLoad(color, min(id.xy, vec2u(view.size) - 1), 0).rgb;
        textureStore(picture, id.xy, vec4f(storable(radiance), 1));
    }
}
