// GPU picking: reads the one pixel of a pick's G-buffer, and writes its position, normal and candidate for readback.

import specula::surface::load_surface;
import specula::view::view;

struct Picked {
    position: vec3f,
    // 1 + the candidate's index, which the G-buffer holds in the field for the ambient light.
    candidate: u32,
    normal: vec3f,
    raw_depth: f32,
}

var raw_depth: texture_2d<f32>;
var<storage, read_write> picked: Picked;

@compute @workgroup_size(1)
fn main() {
    let surface = load_surface(vec2u(0));
    let depth = textureLoad(raw_depth, vec2u(0), 0).r;
    let in_view = view.view_from_clip * vec4f(0, 0, depth, 1);
    picked = Picked(in_view / in_view.w * view.world_from_view, surface.ambient, surface.normal, depth);
}
