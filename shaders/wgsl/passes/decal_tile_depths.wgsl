// The minimum and maximum depth of each tile, for decal binning. A tile of sky gets an empty range.

import specula::decal_bins::bins;
import specula::surface::depth_at;
import specula::view::{SKY_DEPTH, view};

var depths: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) tile: vec3u) {
    if any(tile.xy >= bins.tiles) {
        return;
    }
    let last = vec2u(view.size) - 1;
    let side = bins.tile_size;
    var range = vec2f(SKY_DEPTH, -SKY_DEPTH);
    for (var index = 0u; index < side * side; index++) {
        let depth = depth_at(min(tile.xy * side + vec2u(index & (side - 1), index >> firstLeadingBit(side)), last));
        range = vec2f(min(range.x, depth), select(max(range.y, depth), range.y, depth >= SKY_DEPTH));
    }
    textureStore(depths, tile.xy, vec4f(range, 0, 0));
}
