// Depth in metres, as the first mip of a pyramid.

import specula::math::pack_direction;
import specula::hi_z::{Cell, metres_at, pack_cell};
import specula::surface::smooth_normal_at;
import specula::view::on_screen;

var snapshot: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        let depth = metres_at(id.xy);
        textureStore(snapshot, id.xy, pack_cell(Cell(depth, depth, pack_direction(smooth_normal_at(id.xy)))));
    }
}
