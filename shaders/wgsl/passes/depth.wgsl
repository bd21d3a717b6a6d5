// Draws alpha-tested meshes into a depth buffer. `depth_only` stands in for it for all other meshes.

import specula::depth::depth_clip_position;
import specula::material::{is_cut_away, material_surface};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    var placed = place_vertex(vertex, attributes);
    placed.at = depth_clip_position(vertex.instance.w, placed.position);
    return placed;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) {
    if is_cut_away(material_surface(in, front)) {
        discard;
    }
}
