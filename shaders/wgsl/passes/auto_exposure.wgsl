// Auto exposure by luminance histograms, with exponential adaptation. One workgroup does it all, so that the frame
// which is metered is the frame which is exposed.

import specula::math::storable;
import specula::srgb::luminance;
import specula::surface::{depth_snapshot, is_sky};
import specula::view::view;

struct Metering {
    compensation: f32,
    speed: f32,
    min_stops: f32,
    max_stops: f32,
}

var<uniform> metering: Metering;
var color: texture_2d<f32>;
var linear: sampler;
// The exposure of stored radiance; the exposure of the scene's radiance, in stops; the time; and 1. Zeroes for none.
var previous: texture_2d<f32>;
var metered: texture_storage_2d<rgba32float, write>;

const THREADS = 256u;
const SAMPLES = 64u * THREADS;
// The bins span all that half floats hold.
const BINS = 128u;
const DARKEST_STOP = -24.0;
const BINS_PER_STOP = f32(BINS - 1) / 40;
// The fixed-point weight of a sample. A backdrop may be far darker than its subject, so it counts for little.
const WEIGHT = 16384.0;
const SKY_WEIGHT = 64.0;

const MIDDLE_GREY = 0.18;
// The clock's step while `view.time` stands still.
const FRAME_SECONDS = 1.0 / 60;

// The two histograms' first bins. The first leaves out most of the sky.
const SUBJECT = 0u;
const EVERYTHING = BINS;
var<workgroup> histograms: array<atomic<u32>, 2 * BINS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var index = thread; index < SAMPLES; index += THREADS) {
        // A Fibonacci lattice, which no regular pattern in the image lines up with.
        count(vec2f(f32((index * 40503u) & 0xffffu) / 65536, (f32(index) + 0.5) / f32(SAMPLES)));
    }
    workgroupBarrier();
    if thread == 0 {
        expose();
    }
}

fn count(uv: vec2f) {
    let brightness = luminance(storable(textureSampleLevel(color, linear, uv, 0).rgb));
    // No exposure changes black.
    if brightness > 0 {
        let bin = clamp((log2(brightness) - DARKEST_STOP) * BINS_PER_STOP, 0, f32(BINS) - 1.001);
        add(SUBJECT, bin, select(WEIGHT, SKY_WEIGHT, is_sky(vec2u(uv * vec2f(textureDimensions(depth_snapshot))))));
        add(EVERYTHING, bin, WEIGHT);
    }
}

// Two bins share a sample, so that the exposure is continuous in the light.
fn add(histogram: u32, bin: f32, weight: f32) {
    let upper = u32(round(fract(bin) * weight));
    atomicAdd(&histograms[histogram + u32(bin)], u32(weight) - upper);
    atomicAdd(&histograms[histogram + u32(bin) + 1], upper);
}

fn expose() {
    let last = textureLoad(previous, vec2u(0), 0);
    let stored = log2(view.pre_exposure);
    // The subject averages middle grey, unless that would burn out more than a small part of it or of the picture.
    let for_subject = log2(MIDDLE_GREY) - mean_stops(SUBJECT, 0.1, 0.9);
    let for_highlights = -max(mean_stops(SUBJECT, 0.85, 0.97), mean_stops(EVERYTHING, 0.85, 0.97));
    let wanted = min(for_subject, for_highlights) + stored + metering.compensation;
    // A black frame says nothing about the light.
    let lit = total(EVERYTHING) > 0;
    var stops = clamp(select(last.y, wanted, lit), metering.min_stops, metering.max_stops);
    if last.w > 0 {
        let seconds = select(abs(view.time - last.z), FRAME_SECONDS, view.time == last.z);
        stops = mix(stops, last.y, exp(-metering.speed * seconds));
    }
    textureStore(metered, vec2u(0), vec4f(exp2(stops - stored), stops, view.time, select(last.w, 1, lit)));
}

fn total(histogram: u32) -> f32 {
    var sum = 0u;
    for (var bin = 0u; bin < BINS; bin++) {
        sum += atomicLoad(&histograms[histogram + bin]);
    }
    return f32(sum);
}

// The mean logarithm of the luminances between two quantiles.
fn mean_stops(histogram: u32, low: f32, high: f32) -> f32 {
    let band = vec2f(low, high) * max(total(histogram), 1);
    var below = 0.0;
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let above = below + f32(atomicLoad(&histograms[histogram + bin]));
        sum += f32(bin) * (clamp(above, band.x, band.y) - clamp(below, band.x, band.y));
        below = above;
    }
    return sum / (band.y - band.x) / BINS_PER_STOP + DARKEST_STOP;
}
