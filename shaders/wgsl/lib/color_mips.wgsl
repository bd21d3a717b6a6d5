// A copy of the scene colour, whose mips blur rough reflections and refraction on transparent surfaces.

import specula::response::linear;
import specula::view::{clip_w, view};

// The copy is in the texture's top left corner. It has mips if anything is rough.
var color_mips: texture_2d<f32>;

fn sample_color_mips(at: vec2f, mip: f32) -> vec3f {
    let inset = 0.5 * exp2(mip);
    return textureSampleLevel(color_mips, linear, clamp(at, vec2f(0), view.size - inset) / vec2f(textureDimensions(color_mips)), mip).rgb;
}

// The mip in which a texel is as wide as a lobe is after some distance.
fn lobe_mip(alpha: f32, distance: f32, depth: f32) -> f32 {
    return log2(max(2 * alpha * distance / (view.lens.x * clip_w(depth)), 1));
}
