// Copies a rendered view into its face of a probe's cube map, with the visibility of `specula::probe_visibility` in alpha.

import specula::cube_maps::cube_direction;
import specula::math::storable;
import specula::surface::{depth_at, is_sky};
import specula::view::{linear_depth, project, view};

struct Face {
    // The view's corner in `two_sided_depth`.
    corner: vec2u,
    index: u32,
}

struct Texel {
    @location(0) radiance_visibility: vec4f,
    // 1/4 for a back face, and 1 for a surface that touches the probe.
    @location(1) burial: f32,
}

var color: texture_2d<f32>;
// The raw depth of front and back faces alike, from an eye that is `PULL_BACK` metres behind the probe.
var two_sided_depth: texture_2d<f32>;
var<uniform> face: Face;

override SKY_ONLY = false;
override VISIBILITY = false;

const PULL_BACK = 0.02;

@fragment
fn fragment(@location(0) uv: vec2f) -> Texel {
    let direction = cube_direction(face.index, 2 * uv - 1);
    let pixel = vec2u(project(vec4f(direction, 0) * view.view_from_world));
    let radiance = select(storable(textureLoad(color, pixel, 0).rgb), vec3f(0), SKY_ONLY && !is_sky(pixel));
    if !VISIBILITY {
        return Texel(vec4f(radiance, 0), 0);
    }
    let burial = f32(is_back_face(pixel)) * select(0.25, 1, two_sided_depth_at(pixel) < 1.5 * PULL_BACK);
    return Texel(vec4f(radiance, -1 / (nearest_depth(pixel) * length(direction))), burial);
}

// The minimum over 3 x 3 pixels, so that no later interpolation moves an occluder's edge inward.
fn nearest_depth(pixel: vec2u) -> f32 {
    var nearest = depth_at(pixel);
    for (var tap = 0; tap < 9; tap++) {
        let at = vec2u(clamp(vec2i(pixel) + vec2i(tap % 3, tap / 3) - 1, vec2i(0), vec2i(view.size) - 1));
        nearest = min(nearest, select(depth_at(at), two_sided_depth_at(at) - PULL_BACK, is_back_face(at)));
    }
    return max(nearest, 0.5 * PULL_BACK);
}

// Whether the view looks through a surface that it culled or clipped.
fn is_back_face(pixel: vec2u) -> bool {
    return two_sided_depth_at(pixel) < 0.9 * depth_at(pixel);
}

fn two_sided_depth_at(pixel: vec2u) -> f32 {
    return linear_depth(pixel, textureLoad(two_sided_depth, face.corner + pixel, 0).r);
}
