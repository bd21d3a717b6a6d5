// The projection of depth-only passes. A shadow atlas has many views in one pass, and each instance knows its own.

import specula::view::{clip_position, view};

var<storage> clip_from_worlds: array<mat4x4f>;

override MULTI_VIEW = false;

fn depth_clip_position(view_index: u32, position: vec3f) -> vec4f {
    if MULTI_VIEW {
        return clip_from_worlds[view_index] * vec4f(position, 1);
    }
    return clip_position(position);
}

// The directions to the right, up and toward the eye, in the view that an instance is drawn in.
fn view_axes(view_index: u32) -> mat3x3f {
    @if(SHADOW_ATLAS) if MULTI_VIEW {
        // A light's frustum is symmetric, so the first rows of its matrix are its axes.
        let rows = transpose(clip_from_worlds[view_index]);
        let right = normalize(rows[0].xyz);
        let up = normalize(rows[1].xyz);
        return mat3x3f(right, up, cross(right, up));
    }
    return mat3x3f(view.view_from_world[0].xyz, view.view_from_world[1].xyz, view.view_from_world[2].xyz);
}
