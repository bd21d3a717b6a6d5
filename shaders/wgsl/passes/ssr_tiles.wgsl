// Lists the tiles that have a ray to trace, and counts workgroups for them. On its way it clears what the trace writes.

import specula::finish::load_leading;
import specula::regions::request;
import specula::surface::is_sky;
import specula::tiles::{TILE, TILES_A_ROW};
import specula::view::on_screen;

struct Dispatch {
    workgroups: array<atomic<u32>, 3>,
    tiles: atomic<u32>,
}

var<storage, read_write> dispatch: Dispatch;
// 1 + x and y in 16 bits each, so that 0 ends the list.
var<storage, read_write> tiles: array<u32>;
var found: texture_storage_2d<rgba16float, write>;
var guide: texture_storage_2d<rg32uint, write>;
var<workgroup> listed: atomic<u32>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) tile: vec3u) {
    if on_screen(id.xy) {
        textureStore(found, id.xy, vec4f(0));
        textureStore(guide, id.xy, vec4u(0));
    }
    let traces = on_screen(id.xy) && !is_sky(id.xy) && request(id.xy, load_leading(id.xy)).share > 0;
    if traces && atomicExchange(&listed, 1) == 0 {
        let place = atomicAdd(&dispatch.tiles, 1);
        tiles[place] = 1 + (tile.x | (tile.y << 16));
        if place % TILES_A_ROW == 0 {
            atomicStore(&dispatch.workgroups[0], TILES_A_ROW);
            atomicAdd(&dispatch.workgroups[1], 1);
            atomicStore(&dispatch.workgroups[2], 1);
        }
    }
}
