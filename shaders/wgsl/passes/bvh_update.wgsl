// Copies the rows of the BVH that change in every frame to its start.

var<storage> changed: array<vec4u>;
var<storage, read_write> rows: array<vec4u>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&changed) {
        rows[id.x] = changed[id.x];
    }
}
