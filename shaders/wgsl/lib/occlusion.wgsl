// The buffers of GPU occlusion culling. An invocation of the test or of the compaction handles one instance.

// Some instances of one mesh, which are next to each other in `candidates`.
struct Draw {
    // The mesh's bounds, in its own space.
    low: vec3f,
    first_instance: u32,
    high: vec3f,
    end_instance: u32,
    index_count: u32,
    first_index: u32,
    base_vertex: i32,
    // 1 if each instance has bounds of its own, with its deformation.
    deformed: u32,
}

// The indices of an instance's record, material, draw and view.
var<storage> candidates: array<vec4u>;
var<storage> draws: array<Draw>;

// A Hi-Z texel covers this many along a side of the level before. Level 0 covers as many pixels.
const HI_Z_FACTOR = 4u;

fn candidate_index(id: vec3u) -> u32 {
    return id.x + (id.y << 16);
}
