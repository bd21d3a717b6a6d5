// Reduces one mip of the Hi-Z pyramid to the next: the minimum and maximum depth of each block.

import specula::hi_z::{merge_cells, pack_cell, unpack_cell};

var finer: texture_2d<f32>;
var coarser: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(finer);
    if any(id.xy >= max(size / 2, vec2u(1))) {
        return;
    }
    let first = 2 * id.xy;
    // The last texel also covers the remainder of an odd size.
    let last = select(first + 1, size - 1, first + 3 >= size);
    var cell = unpack_cell(textureLoad(finer, last, 0));
    var at = first;
    loop {
        cell = merge_cells(cell, unpack_cell(textureLoad(finer, at, 0)));
        at = select(vec2u(first.x, at.y + 1), vec2u(at.x + 1, at.y), at.x < last.x);
        continuing {
            break if at.y > last.y || all(at == last);
        }
    }
    textureStore(coarser, id.xy, pack_cell(cell));
}
