// Multiplies an image's colours by its alpha.

var image: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let texel = textureLoad(image, vec2u(at.xy), 0);
    return vec4f(texel.rgb * texel.a, texel.a);
}
