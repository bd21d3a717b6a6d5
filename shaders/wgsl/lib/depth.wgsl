// The projection of depth-only passes. A shadow atlas has many views in one pass, and each instance knows its own.

import specula::mesh::VertexPosition;
import specula::view::clip_position;

var<storage> clip_from_worlds: array<mat4x4f>;

override MULTI_VIEW = false;

fn depth_clip_position(vertex: VertexPosition, position: vec3f) -> vec4f {
    if MULTI_VIEW {
        return clip_from_worlds[vertex.instance.w] * vec4f(position, 1);
    }
    return clip_position(position);
}
