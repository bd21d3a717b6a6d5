// Additive billboards: a camera-facing quad for each firefly, with a round glow on it.

import specula::pose::instances;
import specula::view::{clip_position, view};

struct Firefly {
    center: vec3f,
    radius: f32,
    radiance: vec3f,
}

var<storage> records: array<Firefly>;

struct Varyings {
    @builtin(position) at: vec4f,
    @location(0) corner: vec2f,
    @location(1) radiance: vec3f,
}

const CORNERS = array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(-1, 1), vec2f(1, -1), vec2f(1, 1));

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let firefly = records[instances[instance]];
    let offset = vec4f(CORNERS[vertex] * firefly.radius, 0, 0) * view.world_from_view;
    return Varyings(clip_position(firefly.center + offset), CORNERS[vertex], firefly.radiance);
}

// With no alpha the blend only adds, so the order of the instances does not matter.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let falloff = saturate((1 - length(in.corner)) / 0.85);
    return vec4f(in.radiance * pow(falloff, 6), 0);
}
