// The last pass of OIT: composites one round of the k-buffer's fragments over a copy of the scene colour.

import specula::color_mips::{color_mips, sample_color_mips};
import specula::k_buffer::in_k_buffer;
import specula::math::storable;
import specula::transparent_stack::stack_at;
import specula::view::{center, view};

// This round's number, and the first round's.
var<uniform> round: vec2u;
var resolved: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = view.k_buffer.origin + id.xy;
    if !in_k_buffer(pixel) {
        return;
    }
    let stack = stack_at(pixel, round.x, round.y);
    if stack.round == round.x {
        var color = stack.radiance + stack.straight * textureLoad(color_mips, pixel, 0).rgb;
        if round.x < round.y {
            color += stack.refracted * refracted_color(center(pixel), stack.lookup.xy, stack.lookup.z, stack.lookup.w);
        }
        textureStore(resolved, pixel, vec4f(storable(color), 1));
    }
}

fn refracted_color(at: vec2f, offset: vec2f, mip: f32, dispersion: f32) -> vec3f {
    var color = sample_color_mips(at + offset, mip);
    if dispersion > 0 {
        color.r = sample_color_mips(at + offset * (1 - dispersion), mip).r;
        color.b = sample_color_mips(at + offset * (1 + dispersion), mip).b;
    }
    return color;
}
