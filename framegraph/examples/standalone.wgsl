// Passes bind these by name. Each entry point asks only for those that it uses.
var<uniform> turns: f32;
var previous: texture_2d<f32>;
var current: texture_storage_2d<rgba16float, write>;
var source: texture_2d<f32>;
var glow: texture_2d<f32>;
var smoothly: sampler;

@compute @workgroup_size(8, 8)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(current));
    let angle = radians(360 * turns);
    let comet = 1 - smoothstep(0.032, 0.04, distance(uv, 0.5 + 0.3 * vec2f(cos(angle), sin(angle))));
    let faded = textureLoad(previous, id.xy, 0).rgb * vec3f(0.84, 0.74, 0.62);
    textureStore(current, id.xy, vec4f(max(faded, vec3f(6 * comet)), 1));
}

// Four bilinear taps make a box filter of 4 x 4 texels.
@fragment
fn blur(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = 1 / vec2f(textureDimensions(source));
    var sum = vec4f();
    for (var tap = 0; tap < 4; tap++) {
        sum += textureSample(source, smoothly, uv + texel * vec2f(vec2(tap & 1, tap >> 1) * 2 - 1));
    }
    return sum / 4;
}

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    var light = textureSample(source, smoothly, uv).rgb;
    for (var mip = 0u; mip < textureNumLevels(glow); mip++) {
        light += 0.08 * textureSampleLevel(glow, smoothly, uv, f32(mip)).rgb;
    }
    return vec4f(1 - exp(-light), 1);
}
