// Writes mip 0 of the Hi-Z pyramid: linear depth, and the geometric normal.

import specula::hi_z::{Cell, linear_depth_at, pack_cell};
import specula::math::pack_direction;
import specula::surface::smooth_normal_at;
import specula::view::on_screen;

var snapshot: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        let depth = linear_depth_at(id.xy);
        textureStore(snapshot, id.xy, pack_cell(Cell(depth, depth, pack_direction(smooth_normal_at(id.xy)))));
    }
}
