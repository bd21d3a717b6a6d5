// Copies rows of a saved probe bake, as half floats in a buffer, into the probes' atlas.

import specula::math::storable;

var<storage> texels: array<vec2u>;
var<uniform> first_row: u32;
var atlas: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let texel = texels[id.y * textureDimensions(atlas).x + id.x];
    let value = vec4f(unpack2x16float(texel.x), unpack2x16float(texel.y));
    // Before format 3, alpha was 1, which stands for no visibility.
    let visibility = select(-storable(-value.aaa).x, 1, value.a > 0);
    textureStore(atlas, id.xy + vec2u(0, first_row), vec4f(storable(value.rgb), visibility));
}
