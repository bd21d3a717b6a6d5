// Point and spot lights, and how a point of the view finds those that may reach it.
//
// The view is cut into slabs three ways: columns, rows and slices of depth. Each slab has a bit for
// every lamp, so none can overflow, and a point's lamps are the bits that its three slabs share.
// Ahead of those words, a slab has a bit for each of them that is not 0.

import specula::view::{project, view};

struct Lamp {
    position: vec3f,
    range: f32,
    // Its dot product with a direction and a 1 is 0 at the outer angle, and 1 at the inner.
    cone: vec4f,
    intensity: vec3f,
    radius: f32,
    highlight: f32,
    // 1 + the number of its first shadow face, or 0.
    shadow: u32,
}

struct ClusterGrid {
    // A slice's number is linear in `warped` depth.
    nearest: f32,
    thickness: f32,
    // The lengths of each slab's two parts.
    summaries: u32,
    words: u32,
}

struct LightGrid {
    slabs: ClusterGrid,
    masks: array<u32>,
}

const SLABS = vec3u(64, 64, 128);
const FIRST_SLAB = vec3u(0, SLABS.x, SLABS.x + SLABS.y);

var<storage> lamps: array<Lamp>;
var<storage> light_grid: LightGrid;

// Whether any lamp reaches into the frame. A view that none reaches has a grid of zeroes.
override PUNCTUAL_LIGHTS = false;

// In perspective, slices thicken with depth as columns do.
fn warped(depth: f32) -> f32 {
    return select(depth, log2(1 + max(depth, 0)), view.perspective > 0);
}

fn unwarped(depth: f32) -> f32 {
    return select(depth, exp2(depth) - 1, view.perspective > 0);
}

// A walk over the lamps that reach a point, in the order of their numbers.
struct LampWalk {
    position: vec3f,
    // Where the point's three slabs start.
    starts: vec3u,
    summaries: u32,
    // How many summaries have been read, and the bits left of the last.
    read: u32,
    summary: u32,
    // The current word, and the bits left of it.
    word: u32,
    bits: u32,

    // The lamp that `next_lamp` found.
    lamp: u32,
    toward: vec3f,
    distance: f32,
    // What its range and its cone leave, before the inverse square.
    share: f32,
}

fn lamps_at(position: vec3f) -> LampWalk {
    let slabs = light_grid.slabs;
    let seen = vec4f(position, 1) * view.view_from_world;
    let at = vec3f(project(seen) / view.size * vec2f(SLABS.xy), (warped(-seen.z) - slabs.nearest) / slabs.thickness);
    var walk = LampWalk();
    walk.position = position;
    walk.starts = (FIRST_SLAB + min(vec3u(max(at, vec3f(0))), SLABS - 1)) * (slabs.summaries + slabs.words);
    walk.summaries = slabs.summaries;
    return walk;
}

// False at the end. Passing over lamps is a loop of its own, so that the caller's runs only for real light.
fn next_lamp(walk: ptr<function, LampWalk>) -> bool {
    loop {
        walk.share = 0;
        if take_lamp(walk) {
            let offset = lamps[walk.lamp].position - walk.position;
            walk.distance = max(length(offset), 1e-6);
            walk.toward = offset / walk.distance;
            let far = walk.distance / lamps[walk.lamp].range;
            let in_cone = saturate(dot(lamps[walk.lamp].cone, vec4f(-walk.toward, 1)));
            walk.share = saturate(1 - far * far * far * far) * in_cone * in_cone;
        }
        continuing {
            break if walk.share > 0 || is_over(*walk);
        }
    }
    return walk.share > 0;
}

// Goes on to the next lamp that the slabs share, whether its light arrives or not. False if there is none.
fn take_lamp(walk: ptr<function, LampWalk>) -> bool {
    loop {
        if walk.bits == 0 && !is_over(*walk) {
            let summarizing = walk.summary == 0;
            walk.word = 32 * (walk.read - 1) + firstTrailingBit(walk.summary);
            let at = walk.starts + select(walk.summaries + walk.word, walk.read, summarizing);
            let in_all = light_grid.masks[at.x] & light_grid.masks[at.y] & light_grid.masks[at.z];
            walk.bits = select(in_all, 0, summarizing);
            walk.summary = select(walk.summary & (walk.summary - 1), in_all, summarizing);
            walk.read += u32(summarizing);
        }
        continuing {
            break if walk.bits != 0 || is_over(*walk);
        }
    }
    let found = walk.bits != 0;
    walk.lamp = 32 * walk.word + firstTrailingBit(walk.bits);
    walk.bits &= walk.bits - 1;
    return found;
}

fn is_over(walk: LampWalk) -> bool {
    return walk.bits == 0 && walk.summary == 0 && walk.read >= walk.summaries;
}
