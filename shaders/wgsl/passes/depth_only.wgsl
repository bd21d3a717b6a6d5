// Draws meshes into a depth buffer from their position stream alone, with no fragment stage.

import specula::depth::depth_clip_position;
import specula::mesh::{VertexPosition, deform_vertex, deformed_position};

@vertex
fn vertex(vertex: VertexPosition) -> @builtin(position) @invariant vec4f {
    return depth_clip_position(vertex.instance.w, deformed_position(deform_vertex(vertex, vec3f(0), vec3f(0))));
}
