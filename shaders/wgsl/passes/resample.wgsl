// Resamples an image into one mip of a layer of a material's texture array.

import specula::sampling::sample_emulated;
import specula::srgb::srgb_encode;

var image: texture_2d_array<f32>;
var trilinear: sampler;
var<uniform> sampler_state: u32;

// The array's format is linear, so colours are stored encoded.
override SRGB = false;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = sample_emulated(image, trilinear, uv, 0, sampler_state);
    return vec4f(select(texel.rgb, srgb_encode(texel.rgb), SRGB), texel.a);
}
