// Supersampling: adds one jittered sample of a still to the sum of the earlier ones, in linear light.

import specula::math::storable;
import specula::view::on_screen;

var color: texture_2d<f32>;
// The sum of the radiances, and their number. For the first sample it is one texel of zeroes.
var earlier_sum: texture_2d<f32>;
var sum: texture_storage_2d<rgba32float, write>;
var mean: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        let earlier = textureLoad(earlier_sum, min(id.xy, textureDimensions(earlier_sum) - 1), 0);
        let total = earlier + vec4f(storable(textureLoad(color, id.xy, 0).rgb), 1);
        textureStore(sum, id.xy, total);
        textureStore(mean, id.xy, total / total.a);
    }
}
