// The denoiser of glossy reflections: one axis of a separable, edge-stopping tent filter over the rays of
// `specula::glossy`.
//
// An invocation filters a run of four pixels along the axis, which share their loads. Here a vector has a component
// for each of them.

import specula::glossy::{Guide, LEVELS_PER_OCTAVE, tile_side, unpack_guide};
import specula::math::load_balanced_id;
import specula::view::{center, clip_w, on_screen, view, view_position};

var rays: texture_2d<f32>;
// The denoiser's guide, from `pack_guide`.
var guide: texture_2d<u32>;
var blurred: texture_storage_2d<rgba16float, write>;

override VERTICAL = false;

const IN_RUN = vec4i(0, 1, 2, 3);

// The guides and the kernels of four pixels.
struct Run {
    position: mat3x4f,
    normal: mat3x4f,
    roughness: vec4f,
    thickness: vec4f,
    side: vec4f,
    // The blend toward the tent of the next tile size, so that roughness shows no steps.
    widening: vec4f,
    // The kernel's radius: a power of two, or 0 for a pixel with no ray.
    radius: vec4i,
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let run_size = 1 + 3 * vec2u(axis());
    let first = load_balanced_id(id.xy, u32(view.size.y) / run_size.y) * run_size;
    if !on_screen(first) {
        return;
    }
    let run = load_run(first);
    let before = run.radius - IN_RUN;
    let after = run.radius + IN_RUN;
    let start = 1 - max(max(before.x, before.y), max(before.z, before.w));
    let end = max(max(after.x, after.y), max(after.z, after.w));
    var means = mat4x4f();
    if any(run.radius > vec4i(0)) && any_hit(first, start, end) {
        means = gather_rays(run, first, start, end);
    }
    store(first, means[0]);
    store(offset_pixel(first, 1), means[1]);
    store(offset_pixel(first, 2), means[2]);
    store(offset_pixel(first, 3), means[3]);
}

fn any_hit(first: vec2u, start: i32, end: i32) -> bool {
    var found = false;
    var tap = start;
    loop {
        found = ray_at(offset_pixel(first, tap)).a > 0;
        continuing {
            tap++;
            break if found || tap >= end;
        }
    }
    return found;
}

// Each ray direction occurs twice in the kernel, once on either side. If an edge rejects a tap, a second round gives
// its weight to the other tap of that pair, so that the lobe stays complete.
fn gather_rays(run: Run, first: vec2u, start: i32, end: i32) -> mat4x4f {
    var sums = mat4x4f();
    var totals = vec4f(0);
    // A bit for each pair of taps that has a rejected one.
    var rejected = vec4u(0);
    var second_round = false;
    var tap = start;
    loop {
        let step = tap - IN_RUN;
        let pair = select(vec4u(0), vec4u(1) << vec4u(step & (run.radius - 1) & vec4i(31)), abs(step) < run.radius);
        let edge_weight = edge_stopping_weight(run, offset_pixel(first, tap));
        let counts = (select(pair, pair & rejected, second_round) != vec4u(0)) & vec4(!guide_at(offset_pixel(first, tap)).skipped);
        let weight = select(vec4f(0), edge_weight * tent_weights(run, select(abs(step), run.radius - abs(step), second_round)), counts);
        let ray = ray_at(offset_pixel(first, tap));
        sums += mat4x4f(ray * weight.x, ray * weight.y, ray * weight.z, ray * weight.w);
        totals += weight;
        rejected |= select(vec4u(0), pair, edge_weight == vec4f(0));
        tap++;
        if tap == end && !second_round && any(rejected != vec4u(0)) {
            second_round = true;
            tap = start;
        }
        continuing {
            break if tap >= end;
        }
    }
    let scales = 1 / max(totals, vec4f(1e-9));
    return mat4x4f(sums[0] * scales.x, sums[1] * scales.y, sums[2] * scales.z, sums[3] * scales.w);
}

fn axis() -> vec2i {
    return select(vec2i(1, 0), vec2i(0, 1), VERTICAL);
}

fn offset_pixel(pixel: vec2u, steps: i32) -> vec2u {
    return vec2u(vec2i(pixel) + axis() * steps);
}

fn store(pixel: vec2u, mean: vec4f) {
    if on_screen(pixel) {
        textureStore(blurred, pixel, mean);
    }
}

fn ray_at(pixel: vec2u) -> vec4f {
    return textureLoad(rays, min(pixel, vec2u(view.size) - 1), 0);
}

fn guide_at(pixel: vec2u) -> Guide {
    return unpack_guide(textureLoad(guide, min(pixel, vec2u(view.size) - 1), 0).xy);
}

fn load_run(first: vec2u) -> Run {
    let kernels = array(pixel_kernel(first), pixel_kernel(offset_pixel(first, 1)), pixel_kernel(offset_pixel(first, 2)), pixel_kernel(offset_pixel(first, 3)));
    let positions = transpose(mat4x4f(kernels[0][0], kernels[1][0], kernels[2][0], kernels[3][0]));
    let normals = transpose(mat4x4f(kernels[0][1], kernels[1][1], kernels[2][1], kernels[3][1]));
    let shapes = transpose(mat4x4f(kernels[0][2], kernels[1][2], kernels[2][2], kernels[3][2]));
    return Run(mat3x4f(positions[0], positions[1], positions[2]), mat3x4f(normals[0], normals[1], normals[2]), normals[3], positions[3], shapes[0], shapes[1], vec4i(shapes[2]));
}

// One pixel's part of a `Run`.
fn pixel_kernel(pixel: vec2u) -> mat3x4f {
    let center_guide = guide_at(pixel);
    let side = f32(tile_side(center_guide.width_level));
    let widening = f32(center_guide.width_level % LEVELS_PER_OCTAVE) / f32(LEVELS_PER_OCTAVE);
    return mat3x4f(
        vec4f(view_position(center(pixel), center_guide.depth), 3 * view.lens.x * clip_w(center_guide.depth)),
        vec4f(center_guide.normal, f32(center_guide.roughness)),
        vec4f(side, widening, select(side, 2 * side, widening > 0) * f32(center_guide.weight > 0 && (VERTICAL || !center_guide.skipped)), 0),
    );
}

fn tent_weights(run: Run, steps: vec4i) -> vec4f {
    let along = vec4f(steps) / run.side;
    return mix(saturate(1 - along), saturate(1 - along / 2) / 2, run.widening);
}

// A tap's edge-stopping weight: it must lie near the pixel's plane, face the same way, and be about as rough.
fn edge_stopping_weight(run: Run, pixel: vec2u) -> vec4f {
    let tap = guide_at(pixel);
    let position = view_position(center(pixel), tap.depth);
    let x = position.x - run.position[0];
    let y = position.y - run.position[1];
    let z = position.z - run.position[2];
    let height = run.normal[0] * x + run.normal[1] * y + run.normal[2] * z;
    let near_plane = abs(height) < run.thickness + 0.03 * sqrt(x * x + y * y + z * z);
    let similar = near_plane & (abs(run.roughness - f32(tap.roughness)) <= vec4f(1));
    // The rays' own weights count once, in the first pass.
    let lobe = select(tap.weight, sign(tap.weight), VERTICAL) * f32(on_screen(pixel));
    return select(vec4f(0), lobe * smoothstep(vec4f(0.85), vec4f(0.95), run.normal * tap.normal), similar);
}
