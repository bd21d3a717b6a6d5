// One level of the occlusion Hi-Z from the level before.

import specula::occlusion::HI_Z_FACTOR;

// The width, the height and the first texel of the finer level, and of the coarser one.
var<uniform> levels: array<vec4u, 2>;
var<storage, read_write> hi_z: array<f32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let finer = levels[0];
    let coarser = levels[1];
    if all(id.xy < coarser.xy) {
        var farthest = 1.0;
        for (var tap = 0u; tap < HI_Z_FACTOR * HI_Z_FACTOR; tap++) {
            let texel = min(id.xy * HI_Z_FACTOR + vec2u(tap % HI_Z_FACTOR, tap / HI_Z_FACTOR), finer.xy - 1);
            farthest = min(farthest, hi_z[finer.z + texel.y * finer.x + texel.x]);
        }
        hi_z[coarser.z + id.y * coarser.x + id.x] = farthest;
    }
}
