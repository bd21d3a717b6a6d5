// Draws a synthetic depth image and its normals into the G-buffer.

import specula::surface::{matt_surface, pack_surface};
import specula::view::{view, world_position};

// For each column of pixels: the normal, and the depth or 0 for sky.
var<storage> columns: array<vec4f>;

struct Drawn {
    @location(0) albedo: vec4u,
    @location(1) normal: vec4f,
    @location(2) tags: vec2u,
    @location(3) emissive: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> Drawn {
    let column = columns[u32(at.x)];
    if column.w == 0 {
        discard;
    }
    let packed = pack_surface(matt_surface(vec3f(1), normalize(column.xyz)));
    let clip = view.clip_from_world * vec4f(world_position(at.xy, column.w), 1);
    return Drawn(packed.albedo, packed.normal, packed.tags, packed.emissive, clip.z / clip.w);
}
