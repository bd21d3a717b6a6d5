// Point-samples a texture into a thumbnail, and keeps the texels' bits. `Texel` is declared ahead of this file.

var source: texture_2d<Texel>;
var thumbnail: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(thumbnail);
    if all(id.xy < size) {
        let texel = textureLoad(source, (2 * id.xy + 1) * textureDimensions(source) / (2 * size), 0);
        textureStore(thumbnail, id.xy, bitcast<vec4u>(texel));
    }
}
