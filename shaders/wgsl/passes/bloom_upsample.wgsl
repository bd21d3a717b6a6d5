// Bloom: upsamples one level. The blend adds it to the finer level, which it scales by the output's alpha.

struct BloomWeights {
    finer: f32,
    coarser: f32,
}

var<uniform> weights: BloomWeights;
var coarser: texture_2d<f32>;
var linear: sampler;

// Four bilinear taps this far out match the downsampling filter. The last level is too fine to need that.
const SPREAD = 0.375;

override LAST = false;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var glow = coarser_at(at.xy, vec2f(0));
    if !LAST {
        glow = 0.25 * (coarser_at(at.xy, vec2f(-1, -1)) + coarser_at(at.xy, vec2f(1, -1))
            + coarser_at(at.xy, vec2f(-1, 1)) + coarser_at(at.xy, vec2f(1, 1)));
    }
    return vec4f(glow * weights.coarser, weights.finer);
}

fn coarser_at(at: vec2f, side: vec2f) -> vec3f {
    return textureSampleLevel(coarser, linear, (0.5 * at + side * SPREAD) / vec2f(textureDimensions(coarser)), 0).rgb;
}
