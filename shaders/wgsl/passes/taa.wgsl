// Temporal anti-aliasing with upscaling (TAAU). Each output pixel keeps a running mean, in linear light, of the jittered
// samples that fell in it. That history is reprojected by the motion vectors, dropped where it shows another
// surface, and clamped to the colours of this frame's 3 x 3 samples.

import specula::bicubic::{sample_at, sample_bicubic};
import specula::math::storable;
import specula::motion::{Motion, camera_motion};
import specula::motion_layers::{DepthCross, depth_cross, depth_tolerance, visible_motion};
import specula::view::{center, view};

var color: texture_2d<f32>;
// The mean, and the sum of its samples' weights.
var previous_color: texture_2d<f32>;
// A packed `Trace` for each pixel.
var previous_surfaces: texture_2d<u32>;
var previous_pre_exposure: texture_2d<f32>;
var next_color: texture_storage_2d<rgba16float, write>;
var next_surfaces: texture_storage_2d<r32uint, write>;
var next_pre_exposure: texture_storage_2d<r32float, write>;
var resolved: texture_storage_2d<rgba16float, write>;

// The most weight that a history keeps. At full size a sample has a weight of 1.
const MAX_WEIGHT = 14.0;
// The weight of interpolation in an upscaled pixel with no history.
const INTERPOLATION = 2.0;
// How much resampling, and layers that slide over each other, shorten the history.
const BLUR_COST = 0.35;
const SMEAR_COST = 1.0;
// A history may stay outside the box by this fraction, so that ambient occlusion and glossy reflections converge.
const SLACK = 0.02;
// A history that is outside the box by the inverse of this, in sizes of the box, counts as about one sample.
const REJECTION = 1.5;
// A lock holds while the thin surface slides over its background by less than this many pixels a frame.
const LOCK_PARALLAX = 0.7;
// The frames for which a surface that is thinner than a pixel is remembered, after a sample last hit it.
const LOCK_FRAMES = 7u;

// The surface that a pixel's history shows.
struct Trace {
    depth: f32,
    // Whether it was moving through the world.
    moving: bool,
    // The frames that are left of a thin surface's lock.
    lock: u32,
    flicker: Flicker,
}

// Tells flicker from change. A change takes the history out of the box once. A line that only some samples hit does so
// again and again, and so does its blur in a glossy reflection.
struct Flicker {
    // 1 if the history was above the box, 2 if below, or else 0.
    side: u32,
    // Each exit from the box adds `EXIT`, and each frame takes 1.
    level: u32,
}

const EXIT = 8u;

// This frame's samples around an output pixel.
struct Samples {
    // The nearest one's radiance times its weight, and that weight.
    sum: vec4f,
    // The bounding box of all nine in YCoCg.
    low: vec3f,
    high: vec3f,
}

// The place of a pixel's history, and the verdict on it.
struct Reprojection {
    motion: Motion,
    valid: bool,
    // It shows a thin surface that this frame's samples all missed, so they must not clamp it.
    locked: bool,
    trace: Trace,
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(resolved));
    if any(vec2f(id.xy) >= size) {
        return;
    }
    let scale = view.size / size;
    // The output pixel's centre in the jittered image.
    let at = center(id.xy) * scale - view.jitter;
    let samples = gather_samples(at, scale);
    var reprojection = reproject(at, scale);
    let previous_at = center(id.xy) + reprojection.motion.offset / scale;

    var history = vec4f(0);
    let pre_exposure = textureLoad(previous_pre_exposure, vec2u(0), 0).r;
    if reprojection.valid && view.sample_index > 0 && pre_exposure > 0 {
        let stored = sample_bicubic(previous_color, previous_at);
        history = vec4f(storable(stored.rgb * (view.pre_exposure / pre_exposure)), max(stored.a, 0));
        history.a = min(history.a, max_weight(previous_at, reprojection.motion.share));
        reprojection.trace.flicker = next_flicker(reprojection.trace.flicker, to_ycocg(history.rgb).x, samples);
        if !reprojection.locked && reprojection.trace.flicker.level <= 2 * EXIT {
            history = clamped(history, samples);
        }
    }
    // When upscaling, interpolation makes up for a short history, since few samples have fallen in the pixel yet.
    let lacking = INTERPOLATION * (1 - scale.x * scale.y) / (1 + history.a * history.a * history.a);
    var total = samples.sum + vec4f(history.rgb, 1) * history.a;
    if lacking > 0 {
        total += vec4f(storable(sample_at(color, at).rgb), 1) * lacking;
    }
    let mean = storable(total.rgb / total.a);
    textureStore(resolved, id.xy, vec4f(mean, 1));
    textureStore(next_color, id.xy, vec4f(mean, history.a + samples.sum.a + min(lacking, 0.5)));
    textureStore(next_surfaces, id.xy, vec4u(pack_trace(reprojection.trace)));
    if all(id.xy == vec2u(0)) {
        textureStore(next_pre_exposure, id.xy, vec4f(view.pre_exposure));
    }
}

fn gather_samples(at: vec2f, scale: vec2f) -> Samples {
    let pixel = vec2i(floor(at));
    let radiance = radiance_at(pixel);
    // At full size the filter is a box, the sharpest that wastes no sample. As samples get sparser it turns into a
    // squared tent, or neighbouring pixels would be updated in different frames, and show a stipple.
    let tent = 1 - saturate((abs(fract(at) - 0.5) - (scale - 0.5)) / max(1 - scale, vec2f(1e-3)));
    let weight = tent.x * tent.x * tent.y * tent.y / scale.y;
    var samples = Samples(vec4f(radiance, 1) * weight, to_ycocg(radiance), to_ycocg(radiance));
    samples = with_pair(with_pair(samples, pixel, vec2i(1, 0)), pixel, vec2i(0, 1));
    return with_pair(with_pair(samples, pixel, vec2i(1, 1)), pixel, vec2i(1, -1));
}

// Widens the box by the two neighbours on either side of a pixel.
fn with_pair(samples: Samples, pixel: vec2i, step: vec2i) -> Samples {
    let a = to_ycocg(radiance_at(pixel - step));
    let b = to_ycocg(radiance_at(pixel + step));
    return Samples(samples.sum, min(samples.low, min(a, b)), max(samples.high, max(a, b)));
}

fn radiance_at(pixel: vec2i) -> vec3f {
    return storable(textureLoad(color, clamp(pixel, vec2i(0), vec2i(view.size) - 1), 0).rgb);
}

fn reproject(at: vec2f, scale: vec2f) -> Reprojection {
    // Speeds in pixels a frame. The gap between them spares a thing that slows down.
    const MOVING = 0.4;
    const AT_REST = 0.1;
    let depths = depth_cross(vec2u(clamp(at, vec2f(0), view.size - 1)));
    let motion = visible_motion(depths.nearest_pixel);
    let previous_at = at + view.jitter + motion.offset;
    let last = unpack_trace(textureLoad(previous_surfaces, vec2u(clamp(previous_at, vec2f(0), view.size - 0.25) / scale), 0).x);
    let was_on_screen = all(previous_at > vec2f(0)) && all(previous_at < view.size);

    let last_depth = last.depth - motion.depth_change * f32(last.depth < 1e9);
    let was_nearer = last_depth < depths.nearest - depth_tolerance(depths.nearest);
    let left_behind = last.moving && motion.speed < AT_REST;
    let valid = was_on_screen && !was_nearer && !left_behind;
    var result = Reprojection(motion, valid, false, Trace(depths.middle, motion.speed > MOVING, 0, Flicker()));
    // In quick motion, an unclamped history would leave trails.
    if valid && view.sample_index > 0 && motion.speed < AT_REST && length(motion.offset) < MOVING {
        result.trace.flicker = last.flicker;
    }
    if is_thin(depths) {
        result.trace.lock = LOCK_FRAMES;
    } else if last.lock > 0 && !was_nearer {
        result.trace = Trace(depths.nearest, result.trace.moving, last.lock - 1, result.trace.flicker);
    } else if last.lock > 0 && !last.moving && view.sample_index > 0 {
        // The thin surface is taken to be at rest, and followed while it stays in front of the same background.
        let own = camera_motion(at, last_depth);
        if was_on_screen && distance(own.offset, motion.offset) < LOCK_PARALLAX {
            result = Reprojection(own, true, true, Trace(last_depth, false, last.lock - 1, last.flicker));
        }
    }
    return result;
}

fn next_flicker(last: Flicker, luma: f32, samples: Samples) -> Flicker {
    const MARGIN = 1.06;
    let side = u32(luma > MARGIN * samples.high.x) + 2 * u32(MARGIN * luma < samples.low.x);
    return Flicker(side, min(max(last.level, 1) - 1 + EXIT * u32(side != 0 && side != last.side), 3 * EXIT));
}

// Whether the middle sample is on a line in front of its neighbours. A corner has one neighbour on its own surface.
fn is_thin(depths: DepthCross) -> bool {
    let behind = depths.corners > vec4f(depths.middle + depth_tolerance(depths.middle));
    return behind.x == behind.y && behind.z == behind.w && any(behind);
}

// Resampling between texels blurs the history, so it is kept shorter there, and where layers slide over each other.
fn max_weight(previous_at: vec2f, share: f32) -> f32 {
    let between = fract(previous_at - 0.5);
    let blur = dot(between, 1 - between);
    return share / (1 / MAX_WEIGHT + BLUR_COST * blur + SMEAR_COST * (1 - share));
}

// A history that lies far outside the box shows something else, such as a shadow that has moved on, and loses its weight.
fn clamped(history: vec4f, samples: Samples) -> vec4f {
    let ycocg = to_ycocg(history.rgb);
    let slack = SLACK * abs(samples.low + samples.high) / 2;
    let inside = clamp(ycocg, samples.low - slack, samples.high + slack);
    let excess = REJECTION * distance(ycocg, inside) / (distance(samples.low, samples.high) + 0.1 * samples.high.x + 1e-9);
    return vec4f(from_ycocg(inside), history.a / (1 + min(excess * excess * excess, 1e6) * history.a));
}

fn to_ycocg(rgb: vec3f) -> vec3f {
    return rgb * mat3x3f(0.25, 0.5, 0.25, 0.5, 0, -0.5, -0.25, 0.5, -0.25);
}

fn from_ycocg(ycocg: vec3f) -> vec3f {
    return ycocg * mat3x3f(1, 1, -1, 1, 0, 1, 1, -1, -1);
}

// The other fields take the depth's lowest bits. It is rounded up, so that no surface seems to have been nearer.
const TRACE_FIELDS = 0x7ffu;

fn pack_trace(trace: Trace) -> u32 {
    let depth = (bitcast<u32>(max(trace.depth, 0)) + TRACE_FIELDS) & ~TRACE_FIELDS;
    return depth | (trace.flicker.level << 6) | (trace.flicker.side << 4) | (u32(trace.moving) << 3) | trace.lock;
}

fn unpack_trace(bits: u32) -> Trace {
    return Trace(bitcast<f32>(bits & ~TRACE_FIELDS), (bits & 8) != 0, bits & 7, Flicker((bits >> 4) & 3, (bits >> 6) & 31));
}
