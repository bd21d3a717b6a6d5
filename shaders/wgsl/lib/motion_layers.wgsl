// The motion that a pixel appears to have. Its surface, the reflection in that and a transparent mesh in front each
// move in their own way, and the layer with most of the colour decides.

import specula::motion::{Motion, load_motion, motion_at};
import specula::surface::depth_at;
import specula::view::{clip_w, view};

var reflection_motion: texture_2d<u32>;
var transparent_motion: texture_2d<u32>;

// Its `share` falls below 1 as far as the other layers would smear along it. `depth_change` is the surface's.
fn visible_motion(pixel: vec2u) -> Motion {
    let opaque = with_layer(motion_at(pixel), load_motion(reflection_motion, pixel));
    return with_layer(opaque, load_motion(transparent_motion, pixel));
}

fn with_layer(base: Motion, layer: Motion) -> Motion {
    // A fainter layer leaves no trail that shows.
    const FAINT = 0.03;
    let dominates = layer.share > 0.5;
    let smear = min(layer.share, 1 - layer.share) * distance(layer.offset, base.offset);
    return Motion(
        select(base.offset, layer.offset, dominates),
        base.depth_change,
        max(base.speed, layer.speed * f32(layer.share > FAINT)),
        mix(base.share, 1, layer.share) * saturate(1 - smear),
    );
}

// The depths of a pixel and of its four diagonal neighbours.
struct DepthCross {
    middle: f32,
    // Opposite corners are x and y, and z and w.
    corners: vec4f,
    nearest: f32,
    // Motion vectors are dilated: an edge's pixel moves with the foreground.
    nearest_pixel: vec2u,
}

fn depth_cross(pixel: vec2u) -> DepthCross {
    let low = max(pixel, vec2u(1)) - 1;
    let high = min(pixel + 1, vec2u(view.size) - 1);
    let x = vec4u(low.x, high.x, high.x, low.x);
    let y = vec4u(low.y, high.y, low.y, high.y);
    let middle = depth_at(pixel);
    var depths = DepthCross(middle, vec4f(), middle, pixel);
    depths.corners = vec4f(depth_at(low), depth_at(high), depth_at(vec2u(x.z, y.z)), depth_at(vec2u(x.w, y.w)));
    depths.nearest = min(middle, min(min(depths.corners.x, depths.corners.y), min(depths.corners.z, depths.corners.w)));
    // A flat surface keeps its own pixel, since the reflection in the next may move differently.
    let at_edge = depths.nearest < middle - 0.25 * depth_tolerance(middle);
    let is_nearest = (depths.corners == vec4f(depths.nearest)) & vec4<bool>(at_edge);
    depths.nearest_pixel = select(depths.nearest_pixel, vec2u(x.x, y.x), is_nearest.x);
    depths.nearest_pixel = select(depths.nearest_pixel, vec2u(x.y, y.y), is_nearest.y);
    depths.nearest_pixel = select(depths.nearest_pixel, vec2u(x.z, y.z), is_nearest.z);
    depths.nearest_pixel = select(depths.nearest_pixel, vec2u(x.w, y.w), is_nearest.w);
    return depths;
}

// The difference in depth that tells two surfaces apart: the width of a few pixels.
fn depth_tolerance(depth: f32) -> f32 {
    return 4 * view.lens.x * clip_w(depth);
}
