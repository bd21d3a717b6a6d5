// Tests each instance's bounding box against the Hi-Z pyramid, and sets its bit if any of it may show.

import specula::deform::load_deformation;
import specula::mesh::records;
import specula::occlusion::{HI_Z_FACTOR, candidate_index, candidates, draws};

struct CullView {
    clip_from_world: mat4x4f,
    // Its viewport in the depth buffer.
    corner: vec2f,
    size: vec2f,
    // The greatest distance by which the vertex stage moves a vertex, in metres.
    slack: f32,
}

struct HiZLevels {
    // The width, the height and the first texel of each.
    levels: array<vec4u, 8>,
}

var<storage> views: array<CullView>;
var<storage> hi_z: array<f32>;
var<uniform> pyramid: HiZLevels;
var<storage, read_write> visible: array<atomic<u32>>;

// In an instance's view: the occluder prepass has drawn it for good.
const ALREADY_DRAWN = 1u << 31;
// The most texels that a test reads along a side.
const SPAN = 8u;
// Bounds the relative rounding of a vertex's clip position, with a wide margin.
const ROUNDING = 4e-6;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = candidate_index(id);
    if index >= arrayLength(&candidates) {
        return;
    }
    let instance = candidates[index];
    let draw = draws[instance.z];
    var bounds = mat2x3f(draw.low, draw.high);
    var pose = records[instance.x].pose;
    if draw.deformed != 0 {
        bounds = load_deformation(records[instance.x].deformation - 1).bounds;
        pose = mat3x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);
    }
    if (instance.w & ALREADY_DRAWN) == 0 && may_show(bounds, pose, views[instance.w]) {
        atomicOr(&visible[index / 32], 1u << (index % 32));
    }
}

fn may_show(box: mat2x3f, pose: mat3x4f, view: CullView) -> bool {
    let matrix = view.clip_from_world;
    let reach = vec4f(max(abs(box[0]), abs(box[1])), 1) * mat3x4f(abs(pose[0]), abs(pose[1]), abs(pose[2]));
    let error = mat4x4f(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]), abs(matrix[3])) * vec4f(ROUNDING * reach + view.slack, ROUNDING);

    var low = vec2f(1);
    var high = vec3f(-1);
    var before_eye = true;
    for (var corner = 0u; corner < 8; corner++) {
        let local = select(box[0], box[1], (vec3u(corner) & vec3u(1, 2, 4)) != vec3u(0));
        let clip = matrix * vec4f(vec4f(local, 1) * pose, 1);
        let ndc = clip.xyz / clip.w;
        let margin = (error.xyz + abs(ndc) * error.w) / (clip.w - error.w);
        before_eye = before_eye && clip.w > 2 * error.w;
        low = min(low, ndc.xy - margin.xy);
        high = max(high, ndc + margin);
    }
    // One more pixel all round covers the rasteriser's snapping, and the width of lines and points.
    let bounds = (vec4f(low.x, -high.y, high.x, -low.y) * 0.5 + 0.5) * view.size.xyxy + vec4f(-1, -1, 1, 1);
    let pixels = vec4u(view.corner.xyxy + clamp(bounds, vec4f(0), view.size.xyxy - 1));
    return !before_eye || is_nearer_anywhere(high.z, pixels);
}

// Whether a reversed depth is at least that of the depth buffer anywhere between two corner pixels.
fn is_nearer_anywhere(depth: f32, pixels: vec4u) -> bool {
    var texels = pixels / HI_Z_FACTOR;
    var level = 0u;
    while any(texels.zw >= texels.xy + SPAN) {
        texels /= HI_Z_FACTOR;
        level++;
    }
    let shape = pyramid.levels[level];
    var at = texels.xy;
    var nearer = false;
    loop {
        nearer = depth >= hi_z[shape.z + at.y * shape.x + at.x];
        at = select(vec2u(texels.x, at.y + 1), vec2u(at.x + 1, at.y), at.x < texels.z);
        continuing {
            break if nearer || at.y > texels.w;
        }
    }
    return nearer;
}
