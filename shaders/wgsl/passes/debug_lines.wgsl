// Wide lines: a quad on the screen for each, in which the distance to the segment gives the coverage.

import specula::view::view;

struct DebugLine {
    start: vec3f,
    width: f32,
    end: vec3f,
    depth_tested: u32,
    color: vec4f,
}

struct Capsule {
    @builtin(position) at: vec4f,
    // Pixel coordinates, and raw depth, which is linear on the screen.
    @location(0) @interpolate(flat, either) start: vec3f,
    @location(1) @interpolate(flat, either) end: vec3f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) radius: f32,
    @location(4) @interpolate(flat, either) depth_tested: u32,
}

var<storage> lines: array<DebugLine>;
// Drawn with no jitter, at the output's size.
var steady_depth: texture_depth_2d;
// The frame's own, which has the geometry of users' passes too.
var jittered_depth: texture_depth_2d;

override JITTERED = false;

// The near plane, and a guard band around the screen, which keeps the ends within the precision of a float.
const CLIP_PLANES = array(vec4f(0, 0, -1, 1), vec4f(1, 0, 0, 2), vec4f(-1, 0, 0, 2), vec4f(0, 1, 0, 2), vec4f(0, -1, 0, 2));

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Capsule {
    let line = lines[instance];
    let a = view.clip_from_world * vec4f(line.start - view.origin, 1);
    let b = view.clip_from_world * vec4f(line.end - view.origin, 1);
    let kept = clipped(a, b);
    let start = to_screen(mix(a, b, kept.x));
    let end = to_screen(mix(a, b, kept.y));

    let along = select(vec2f(1, 0), normalize(end.xy - start.xy), distance(start.xy, end.xy) > 1e-3);
    let outward = vec2f(vec2u(corner & 1, corner >> 1)) * 2 - 1;
    let radius = max(line.width, 1) / 2;
    let at = select(start.xy, end.xy, outward.x > 0) + mat2x2f(along, vec2f(-along.y, along.x)) * outward * (radius + 0.5);
    let clip = select(vec2f(-2), (at / view.size - 0.5) * vec2f(2, -2), kept.x <= kept.y);
    // A line that is thinner than a pixel fades instead.
    let opacity = saturate(line.color.a) * min(line.width, 1);
    return Capsule(vec4f(clip, 0.5, 1), start, end, vec4f(line.color.rgb, 1) * opacity, radius, line.depth_tested);
}

// Liang-Barsky clipping: the range of the segment that is inside all planes.
fn clipped(a: vec4f, b: vec4f) -> vec2f {
    var kept = vec2f(0, 1);
    for (var plane = 0; plane < 5; plane++) {
        let heights = vec2f(dot(CLIP_PLANES[plane], a), dot(CLIP_PLANES[plane], b));
        let crossing = select(heights.x / (heights.x - heights.y), 2, all(heights < vec2f(0)));
        kept = select(kept, vec2f(max(kept.x, crossing), min(kept.y, crossing)), heights < vec2f(0));
    }
    return kept;
}

fn to_screen(clip: vec4f) -> vec3f {
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size, clip.z / clip.w);
}

@fragment
fn fragment(in: Capsule) -> @location(0) vec4f {
    let span = in.end.xy - in.start.xy;
    let nearest = mix(in.start, in.end, saturate(dot(in.at.xy - in.start.xy, span) / max(dot(span, span), 1e-6)));
    let coverage = saturate(in.radius + 0.5 - distance(in.at.xy, nearest.xy));
    return in.color * coverage * f32(in.depth_tested == 0 || !is_hidden(in.at.xy, nearest));
}

// A line that lies on a surface shows in its whole width, so the surface's slope is a tolerance.
fn is_hidden(at: vec2f, on_line: vec3f) -> bool {
    let pixel = vec2i(at);
    let depth = load_depth(steady_depth, pixel);
    let slope = vec2f(slope_along(pixel, vec2i(1, 0), depth), slope_along(pixel, vec2i(0, 1), depth));
    let biased = on_line.z + 1e-5 * abs(on_line.z) + dot(slope, abs(at - on_line.xy) + 0.5);
    if JITTERED && depth <= biased {
        // Only a surface that covers the pixel with every jitter may hide it.
        let texel = vec2i(at * vec2f(textureDimensions(jittered_depth)) / view.size);
        var farthest = 1.0;
        for (var tap = 0; tap < 9; tap++) {
            farthest = min(farthest, load_depth(jittered_depth, texel + vec2i(tap % 3, tap / 3) - 1));
        }
        return farthest > biased;
    }
    return depth > biased;
}

// The lesser of the two one-sided differences, since one side may be past a silhouette.
fn slope_along(pixel: vec2i, step: vec2i, depth: f32) -> f32 {
    return min(abs(load_depth(steady_depth, pixel - step) - depth), abs(load_depth(steady_depth, pixel + step) - depth));
}

// Past the edge there is only sky.
fn load_depth(depths: texture_depth_2d, texel: vec2i) -> f32 {
    return textureLoad(depths, texel, 0) * f32(all(vec2u(texel) < textureDimensions(depths)));
}
