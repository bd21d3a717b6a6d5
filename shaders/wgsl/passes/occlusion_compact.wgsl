// Moves each draw's visible instances to the front of its range, in their order, and writes its indirect arguments.

import specula::occlusion::{candidate_index, candidates, draws};

struct DrawIndexedIndirect {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

var<storage> visible: array<u32>;
var<storage> ranks: array<u32>;
var<storage, read_write> survivors: array<vec4u>;
var<storage, read_write> arguments: array<DrawIndexedIndirect>;

// Whether the device lets an indirect draw start at any instance.
override FIRST_INSTANCE: bool;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = candidate_index(id);
    if index >= arrayLength(&candidates) {
        return;
    }
    let instance = candidates[index];
    let draw = draws[instance.z];
    let first = draw.first_instance;
    if ((visible[index / 32] >> (index % 32)) & 1) != 0 {
        survivors[first + rank(index) - rank(first)] = instance;
    }
    if index == first {
        let count = rank(draw.end_instance) - rank(first);
        arguments[instance.z] = DrawIndexedIndirect(draw.index_count, count, draw.first_index, draw.base_vertex, select(0, first, FIRST_INSTANCE));
    }
}

// The number of visible instances before one.
fn rank(index: u32) -> u32 {
    return ranks[index / 32] + countOneBits(visible[index / 32] & ((1u << (index % 32)) - 1));
}
