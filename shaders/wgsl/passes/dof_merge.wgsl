// Depth of field: puts the blurred parts of `dof_split` together again.

import specula::math::storable;

var background: texture_2d<f32>;
var radiance: texture_2d<f32>;
var transmittance: texture_2d<f32>;
var merged: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(merged)) {
        let color = textureLoad(radiance, id.xy, 0).rgb + textureLoad(transmittance, id.xy, 0).rgb * textureLoad(background, id.xy, 0).rgb;
        textureStore(merged, id.xy, vec4f(storable(color), 1));
    }
}
