// Ground-truth ambient occlusion (GTAO, Jimenez and others) at half resolution: searches for horizons in slices about
// the view ray, and integrates the cosine-weighted occlusion. Any 3 x 3 texels have all slices and steps between
// them.

import specula::gtao::view_normal_at;
import specula::math::{PI, load_balanced_id, ramp};
import specula::surface::depth_at;
import specula::view::{SKY_DEPTH, center, clip_w, on_screen, sample_phase, view, view_position};

var<uniform> radius: f32;
var occlusion: texture_storage_2d<rg32float, write>;

// The slices of a lone sample. Several samples share them, and each turns its own by a different phase.
const SLICES = 5u;
const STEPS = 8;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let texel = load_balanced_id(id.xy, u32(view.size.y) / 2);
    let pixel = 2 * texel;
    if !on_screen(pixel) {
        return;
    }
    let at = center(pixel);
    let depth = depth_at(pixel);
    let position = view_position(at, depth);
    let normal = view_normal_at(pixel);
    let to_eye = normalize(select(vec3f(0, 0, 1), -view_position(at, 1), view.perspective > 0));
    let right = normalize(cross(vec3f(0, 1, 0), to_eye));
    let radius_pixels = min(radius / (view.lens.x * clip_w(depth)), 4096);
    // Two magic squares offset the slices and the steps. Their rows and columns are balanced too, for the pixels at
    // an edge.
    let cell = texel % 3;
    let digits = vec2f((cell.xx + vec2u(1, 2) * cell.y) % 3);
    let phase = (3 * digits + digits.yx + sample_phase()) / 9;
    let slices = max((SLICES + view.sample_count - 1) / view.sample_count, 2);

    var occluded = 0.0;
    for (var side = 0u; side < 2 * slices && depth < SKY_DEPTH; side++) {
        let slice_angle = (f32(side) + phase.x) * (PI / f32(slices));
        let across = cos(slice_angle) * right + sin(slice_angle) * cross(to_eye, right);
        let screen_direction = normalize(across.xy - to_eye.xy * across.z / to_eye.z) * vec2f(1, -1);
        let projected_normal = vec2f(dot(normal, across), max(dot(normal, to_eye), 1e-3));
        // Horizons are cosines from the view ray. The search starts at the surface's tangent plane.
        let tangent_horizon = -projected_normal.x / length(projected_normal);
        var horizon = tangent_horizon;
        for (var step = 0; step < STEPS; step++) {
            let along = (f32(step) + phase.y) / STEPS;
            let tap = floor(at + screen_direction * (1 + along * along * radius_pixels)) + 0.5;
            let clamped_tap = clamp(tap, vec2f(0.5), view.size - 0.5);
            let offset = view_position(clamped_tap, min(depth_at(vec2u(clamped_tap)), 1e9)) - position;
            let tap_distance = max(length(offset), 1e-9);
            // Normals are coarse, and facets leave a smooth surface's plane.
            // At the screen's edge a step may be put back on its own pixel, where the offset is only rounding.
            let above = ramp(0.1, 0.2, dot(offset, normal) / tap_distance) * f32(any(clamped_tap != at));
            horizon = max(horizon, mix(tangent_horizon, dot(offset, to_eye) / tap_distance, above * saturate(2 - 2 * tap_distance / radius)));
        }
        occluded += select(0.0, visible_arc(tangent_horizon, projected_normal) - visible_arc(horizon, projected_normal), horizon > tangent_horizon);
    }
    textureStore(occlusion, texel, vec4f(occluded / f32(slices), depth, 0, 0));
}

// The visible arc: the integral of sin(t) (n.x sin(t) + n.y cos(t)), from the view ray to a horizon, where n is the
// normal projected into the slice.
fn visible_arc(horizon: f32, projected_normal: vec2f) -> f32 {
    let cosine = clamp(horizon, -1, 1);
    let sine = sqrt(1 - cosine * cosine);
    return 0.5 * (projected_normal.x * (acos(cosine) - sine * cosine) + projected_normal.y * sine * sine);
}
