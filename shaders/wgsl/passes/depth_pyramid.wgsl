// The nearest and the farthest depth of each block of the mip before.

var finer: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec2f {
    let size = textureDimensions(finer);
    let first = 2 * vec2u(at.xy);
    // The last texel takes what an odd size leaves over.
    let end = select(first + 2, size, first + 3 >= size);
    var range = textureLoad(finer, first, 0).rg;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let texel = textureLoad(finer, vec2u(x, y), 0).rg;
            range = vec2f(min(range.x, texel.x), max(range.y, texel.y));
        }
    }
    return range;
}
