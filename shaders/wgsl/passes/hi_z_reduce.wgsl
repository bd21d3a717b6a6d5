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
    var texel = first;
    loop {
        cell = merge_cells(cell, unpack_cell(textureLoad(finer, texel, 0)));
        texel = select(vec2u(first.x, texel.y + 1), vec2u(texel.x + 1, texel.y), texel.x < last.x);
        continuing {
            break if texel.y > last.y || all(texel == last);
        }
    }
    textureStore(coarser, id.xy, pack_cell(cell));
}
