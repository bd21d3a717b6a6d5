// Clustered light culling: writes the masks of `specula::light_clusters`. An invocation tests 32 lights against one
// bin.

import specula::light_clusters::{BINS, ClusterGrid, FIRST_BIN, Light, from_slice_depth, lamps};
import specula::view::view;

struct AtomicLightGrid {
    header: ClusterGrid,
    masks: array<atomic<u32>>,
}

var<uniform> header: ClusterGrid;
// A bit for each light that survived the view's frustum culling.
var<storage> visible_lights: array<u32>;
var<storage, read_write> grid: AtomicLightGrid;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let bin = id.x;
    let word = id.y + 32 * id.z;
    if word >= header.words {
        return;
    }
    if bin + word == 0 {
        grid.header = header;
    }
    let axis = u32(bin >= FIRST_BIN.y) + u32(bin >= FIRST_BIN.z);
    let index = bin - FIRST_BIN[axis];
    let low = bin_plane(axis, index);
    let high = -bin_plane(axis, index + 1);
    var mask = 0u;
    for (var bits = visible_lights[word]; bits != 0; bits &= bits - 1) {
        let bit = firstTrailingBit(bits);
        let light = lamps[32 * word + bit];
        mask |= u32(reaches_past(light, low) && reaches_past(light, high)) << bit;
    }
    if mask != 0 {
        let start = bin * (header.summaries + header.words);
        atomicStore(&grid.masks[start + header.summaries + word], mask);
        atomicOr(&grid.masks[start + id.z], 1u << id.y);
    }
}

// The world-space plane at which a bin begins, facing into it.
fn bin_plane(axis: u32, index: u32) -> vec4f {
    let view_xy = f32(index) / vec2f(BINS.xy) * view.size * view.lens.xy + view.lens.zw;
    let w_from_z = vec2f(view.perspective, view.perspective - 1);
    let column = vec4f(1, 0, view_xy.x * w_from_z);
    let row = -vec4f(0, 1, view_xy.y * w_from_z);
    let slice = vec4f(0, 0, -1, -from_slice_depth(header.nearest + f32(index) * header.thickness));
    let plane = select(select(column, row, axis == 1), slice, axis == 2);
    return (view.view_from_world * plane.xyz + vec4f(0, 0, 0, plane.w)) / length(plane.xyz);
}

// Whether a light's sphere or cone reaches in front of a plane. Its farthest point is along the plane's normal, or
// along the cone's ray that is nearest to that normal.
fn reaches_past(light: Light, plane: vec4f) -> bool {
    let cosines = vec2f(dot(light.cone.xyz, plane.xyz), -light.cone.w) / max(length(light.cone.xyz), 1e-6);
    let sines = sqrt(saturate(1 - cosines * cosines));
    let along = select(saturate(cosines.x * cosines.y + sines.x * sines.y), 1, cosines.x >= cosines.y);
    return dot(plane, vec4f(light.position, 1)) + light.range * (along + 1e-3) >= 0;
}
