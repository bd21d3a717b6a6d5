// Downsamples one mip of an image with a box filter: the mean of the area that each texel covers.

var finer: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    // Along an odd side that area reaches into a third texel, which one bilinear lookup would miss.
    let size = textureDimensions(finer);
    let span = vec2f(size) / vec2f(max(size / 2, vec2u(1)));
    let start = floor(at.xy) * span;
    let taps = 2 + size % 2;
    var sum = vec4f();
    for (var tap = 0u; tap < taps.x * taps.y; tap++) {
        let texel = 2 * floor(at.xy) + vec2f(vec2u(tap % taps.x, tap / taps.x));
        let weight = saturate(min(texel + 1, start + span) - max(texel, start)) / span;
        sum += weight.x * weight.y * textureLoad(finer, min(vec2u(texel), size - 1), 0);
    }
    return sum;
}
