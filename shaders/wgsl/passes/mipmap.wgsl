// One mip from the one before.

var finer: texture_2d<f32>;
var linear: sampler;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSampleLevel(finer, linear, uv, 0);
}
