// The oriented box of a decal or of a reflective region: rasterising it, its screen bounds, and point tests.

import specula::math::ramp;
import specula::pose::{cofactors, translation, volume};
import specula::view::view;

// A clip-space vertex of the box, as a strip of 14. Cull front faces: back faces stay visible when the eye is inside.
fn box_corner(pose: mat3x4f, vertex: u32) -> vec4f {
    // Bit `vertex` of each number says on which side of the box that vertex is.
    var corner = vec3f((vec3u(0x287a, 0x02af, 0x31e3) >> vec3u(vertex)) & vec3u(1)) * 2 - 1;
    corner.x *= sign(volume(pose)) * sign(volume(view.view_from_world));
    let clip = view.clip_from_world * vec4f(vec4f(corner, 1) * pose, 1);
    // With this depth, only the eye's own plane clips the box.
    return vec4f(clip.xy, 1e-5, clip.w);
}

// The inverse of a pose.
fn box_from_world(pose: mat3x4f) -> mat3x4f {
    let rows = transpose(cofactors(pose)) * (1 / volume(pose));
    let shift = -(translation(pose) * rows);
    return mat3x4f(vec4f(rows[0], shift.x), vec4f(rows[1], shift.y), vec4f(rows[2], shift.z));
}

// The box's +Z axis, which is opposite to the direction of projection.
fn box_backward(pose: mat3x4f) -> vec3f {
    return normalize(vec3f(pose[0].z, pose[1].z, pose[2].z));
}

// Whether a point in the box's own space is inside it.
fn in_box(box_point: vec3f) -> bool {
    return all(abs(box_point) <= vec3f(1));
}

// The angle fade: 1 where a surface faces the box's projection, and 0 below `facing_cos`.
fn facing(normal: vec3f, backward: vec3f, facing_cos: f32) -> f32 {
    // The margin lets a surface that faces it squarely pass a `facing_cos` of 1.
    let min_cos = min(facing_cos, 0.9999);
    return ramp(min_cos, min(0.99995, min_cos + 0.25), dot(normal, backward));
}

// The screen bounds of the box in pixels, as min.xy and max.xy, clipped to the eye's plane and to the screen.
fn box_bound(pose: mat3x4f) -> vec4f {
    let columns = transpose(pose);
    let clip_center = (view.clip_from_world * vec4f(columns[3], 1)).xyw;
    let axes = mat3x3f(
        (view.clip_from_world * vec4f(columns[0], 0)).xyw,
        (view.clip_from_world * vec4f(columns[1], 0)).xyw,
        (view.clip_from_world * vec4f(columns[2], 0)).xyw,
    );
    var bound = vec4f(1);
    for (var corner = 0u; corner < 8; corner++) {
        let side = vec3f((vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1)) * 2 - 1;
        let clip_corner = clip_center + axes * side;
        if clip_corner.z > 0 {
            bound = min(bound, vec4f(clip_corner.xy, -clip_corner.xy) / clip_corner.z);
            bound = min(bound, clipped_edge_bound(clip_corner, -2 * side.x * axes[0]));
            bound = min(bound, clipped_edge_bound(clip_corner, -2 * side.y * axes[1]));
            bound = min(bound, clipped_edge_bound(clip_corner, -2 * side.z * axes[2]));
        }
    }
    return saturate(bound.xwzy * vec4f(0.5, 0.5, -0.5, -0.5) + 0.5) * view.size.xyxy;
}

// An edge that crosses the eye's plane extends the bounds to the screen's border, on the sides where it crosses.
fn clipped_edge_bound(start: vec3f, edge: vec3f) -> vec4f {
    let crossing = start.xy * -edge.z + edge.xy * start.z;
    return select(vec4f(1), vec4f(-1), vec4(start.z + edge.z <= 0) & (vec4f(crossing, -crossing) <= vec4f(0)));
}
