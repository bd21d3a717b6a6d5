// Depth of field: splits the colour into `radiance + transmittance * background`. The first two are the transparent
// fragments', and are blurred by their depth. The background is blurred by the opaque depth.

import specula::k_buffer::{in_k_buffer, key_depth};
import specula::math::storable;
import specula::surface::depth_at;
import specula::transparent_stack::stack_at;
import specula::view::{linear_depth, view};

var color: texture_2d<f32>;
// The colour before any of the k-buffer's fragments were composited.
var backdrop: texture_2d<f32>;
var<uniform> rounds: u32;
var background: texture_storage_2d<rgba16float, write>;
var radiance: texture_storage_2d<rgba16float, write>;
var transmittance: texture_storage_2d<rgba16float, write>;
var transparent_depth: texture_storage_2d<r32float, write>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = view.k_buffer.origin + id.xy;
    if !in_k_buffer(pixel) {
        return;
    }
    let stack = stack_at(pixel, 0, rounds);
    let through = stack.straight + stack.refracted;
    let composited = textureLoad(color, pixel, 0).rgb;
    // Refraction and later steps have changed the background. Solve for the change, as far as it shows through.
    let unchanged = textureLoad(backdrop, pixel, 0).rgb;
    let behind = storable(unchanged + (composited - stack.radiance - through * unchanged) / max(through, vec3f(0.02)));
    textureStore(background, pixel, vec4f(behind, 1));
    textureStore(radiance, pixel, vec4f(storable(composited - through * behind), 1));
    textureStore(transmittance, pixel, vec4f(through, 1));
    let depth = select(depth_at(pixel), linear_depth(pixel, key_depth(stack.dominant_key)), stack.dominant_key != 0);
    textureStore(transparent_depth, pixel, vec4f(depth));
}
