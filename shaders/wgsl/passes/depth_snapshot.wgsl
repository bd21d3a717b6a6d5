// Converts the depth buffer to linear depth in metres, for a view that needs no Hi-Z pyramid.

import specula::hi_z::linear_depth_at;
import specula::view::on_screen;

var snapshot: texture_storage_2d<r32float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        textureStore(snapshot, id.xy, vec4f(linear_depth_at(id.xy)));
    }
}
