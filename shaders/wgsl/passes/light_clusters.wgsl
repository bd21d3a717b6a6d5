// Finds the lamps that reach into each slab of the view. An invocation has one slab and one word.

import specula::light_clusters::{FIRST_SLAB, Lamp, SLABS, ClusterGrid, lamps, unwarped};
import specula::view::view;

struct GridInTheMaking {
    slabs: ClusterGrid,
    masks: array<atomic<u32>>,
}

var<uniform> shape: ClusterGrid;
// A bit for each lamp that survived the view's cull.
var<storage> seen: array<u32>;
var<storage, read_write> grid: GridInTheMaking;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slab = id.x;
    let word = id.y + 32 * id.z;
    if word >= shape.words {
        return;
    }
    if slab + word == 0 {
        grid.slabs = shape;
    }
    let axis = u32(slab >= FIRST_SLAB.y) + u32(slab >= FIRST_SLAB.z);
    let number = slab - FIRST_SLAB[axis];
    let low = wall(axis, number);
    let high = -wall(axis, number + 1);
    var mask = 0u;
    for (var bits = seen[word]; bits != 0; bits &= bits - 1) {
        let bit = firstTrailingBit(bits);
        let lamp = lamps[32 * word + bit];
        mask |= u32(crosses(lamp, low) && crosses(lamp, high)) << bit;
    }
    if mask != 0 {
        let start = slab * (shape.summaries + shape.words);
        atomicStore(&grid.masks[start + shape.summaries + word], mask);
        atomicOr(&grid.masks[start + id.z], 1u << id.y);
    }
}

// The plane in the world at which a slab begins, facing into it.
fn wall(axis: u32, number: u32) -> vec4f {
    let at = f32(number) / vec2f(SLABS.xy) * view.size * view.lens.xy + view.lens.zw;
    let divisor = vec2f(view.perspective, view.perspective - 1);
    let column = vec4f(1, 0, at.x * divisor);
    let row = -vec4f(0, 1, at.y * divisor);
    let slice = vec4f(0, 0, -1, -unwarped(shape.nearest + f32(number) * shape.thickness));
    let plane = select(select(column, row, axis == 1), slice, axis == 2);
    return (view.view_from_world * plane.xyz + vec4f(0, 0, 0, plane.w)) / length(plane.xyz);
}

// Whether any of a lamp's light lies before a plane. The farthest is along the normal, or along
// the ray of the cone that is nearest to that.
fn crosses(lamp: Lamp, plane: vec4f) -> bool {
    let cosines = vec2f(dot(lamp.cone.xyz, plane.xyz), -lamp.cone.w) / max(length(lamp.cone.xyz), 1e-6);
    let sines = sqrt(saturate(1 - cosines * cosines));
    let along = select(saturate(cosines.x * cosines.y + sines.x * sines.y), 1, cosines.x >= cosines.y);
    return dot(plane, vec4f(lamp.position, 1)) + lamp.range * (along + 1e-3) >= 0;
}
