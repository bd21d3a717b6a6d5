// Draws an image into its cell of the atlas for rays. Alpha is not filtered, so that a cutout keeps its coverage.

var image: texture_2d<f32>;
var linear: sampler;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = min(vec2u(uv * vec2f(textureDimensions(image))), textureDimensions(image) - 1);
    return vec4f(textureSample(image, linear, uv).rgb, textureLoad(image, texel, 0).a);
}
