// Scatters tufts on a jittered grid, where the splat map has grass. Far from the camera they are fewer and wider.

import specula::indirect::DrawArguments;
import specula::noise::{bump_noise, lattice_value};
import specula::view::view;

const TILE = 8.0;
const CELLS = 48u;

// The corner of each visible tile, and its draw.
var<storage> records: array<vec2f>;
var<storage, read_write> draws: array<DrawArguments>;
// The position in the tile, the width and the height. Each tile has room for all its cells.
var<storage, read_write> tufts: array<vec4f>;
var splat: texture_2d<f32>;
var linear: sampler;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let seed = 4 * (vec2i(id.xy) + vec2i(records[id.z] / TILE) * i32(CELLS));
    let random = 0.5 + 0.5 * vec3f(lattice_value(seed), lattice_value(seed + 1), lattice_value(seed + 2));
    let local = (vec2f(id.xy) + random.xy) * TILE / f32(CELLS);
    let at = records[id.z] + local;

    let bare = textureSampleLevel(splat, linear, splat_uv(at), 0).rg;
    let cover = saturate(1 - 1.5 * (bare.x + bare.y));
    let spacing = max(distance(at, view.origin.xz) / 9, 1);
    // A tuft shrinks before it is left out, so that none pops.
    let growth = saturate(5 * (1 - random.z * spacing * spacing / max(cover, 1e-3)));
    if growth > 0 {
        let height = (0.38 + 0.16 * bump_noise(at * 0.6).x + 0.1 * random.x) * growth;
        let copy = atomicAdd(&draws[id.z].instance_count, 1);
        tufts[id.z * CELLS * CELLS + copy] = vec4f(local, 0.45 * min(spacing, 3), height);
    }
}
