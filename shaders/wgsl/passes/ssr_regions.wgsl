// Writes the index of the reflective box that contains each pixel, for SSR. The depth test lets the smallest box win.

import specula::box::{box_backward, box_corner, box_from_world, facing, in_box};
import specula::pose::{instances, volume};
import specula::ssr_requests::Reflective;
import specula::surface::{is_sky, load_surface, position_at};

var<storage> records: array<Reflective>;

struct Varyings {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat, either) to_box_x: vec4f,
    @location(1) @interpolate(flat, either) to_box_y: vec4f,
    @location(2) @interpolate(flat, either) to_box_z: vec4f,
    // The box's backward axis, and its `facing_cos`.
    @location(3) @interpolate(flat, either) angle_fade: vec4f,
    @location(4) @interpolate(flat, either) record: u32,
    @location(5) @interpolate(flat, either) priority: u32,
}

struct RegionOutput {
    @location(0) region: u32,
    @builtin(frag_depth) priority: f32,
}

// A box's priority: the bits of a float below 1 that grows as the box shrinks. The low bits hash its parameters, so
// that boxes of equal size are ranked by content and not by spawn order.
fn priority(box: Reflective) -> u32 {
    let parameters = bitcast<vec4u>(vec4f(box.tint, box.strength))
        ^ (bitcast<vec4u>(vec4f(box.reach, box.thickness, box.roughness, f32(2 * box.steps + box.fresnel))) >> vec4u(5));
    let hash = dot(parameters ^ (parameters >> vec4u(15)), vec4u(0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f));
    let smallness = 1e-9 / (2e-9 + abs(volume(box.pose)));
    return (bitcast<u32>(smallness) & 0xffff0000) | (hash >> 16);
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let box = records[instances[instance]];
    let to_box = box_from_world(box.pose);
    let angle_fade = vec4f(box_backward(box.pose), box.facing_cos);
    return Varyings(box_corner(box.pose, vertex), to_box[0], to_box[1], to_box[2], angle_fade, instances[instance], priority(box));
}

@fragment
fn fragment(in: Varyings) -> RegionOutput {
    let pixel = vec2u(in.at.xy);
    let box_point = vec4f(position_at(pixel), 1) * mat3x4f(in.to_box_x, in.to_box_y, in.to_box_z);
    if is_sky(pixel) || !in_box(box_point) || facing(load_surface(pixel).normal, in.angle_fade.xyz, in.angle_fade.w) == 0 {
        discard;
    }
    return RegionOutput(in.record + 1, bitcast<f32>(in.priority));
}
