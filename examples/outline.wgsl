// Screen-space outlines: darkens the lit colour at discontinuities in the G-buffer's depth and normals.

import specula::surface::{depth_at, is_sky, load_surface, position_at};
import specula::view::view;

var color: texture_2d<f32>;

const INK = 0.02;

fn is_edge(a: vec2u, b: vec2u) -> bool {
    if is_sky(a) || is_sky(b) {
        return is_sky(a) != is_sky(b);
    }
    let normal = load_surface(a).smooth_normal;
    let off_plane = abs(dot(position_at(b) - position_at(a), normal));
    return off_plane > 0.02 * depth_at(a) || dot(normal, load_surface(b).smooth_normal) < 0.7;
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var edge = false;
    for (var tap = 0; tap < 9; tap++) {
        let neighbour = clamp(at.xy + vec2f(vec2i(tap % 3, tap / 3) - 1), vec2f(0), view.size - 1);
        edge |= is_edge(vec2u(at.xy), vec2u(neighbour));
    }
    return vec4f(textureLoad(color, vec2u(at.xy), 0).rgb * select(1, INK, edge), 1);
}
