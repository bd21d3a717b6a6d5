// The images of the mirrors that a view sees.

struct MirrorImage {
    // Facing the eye.
    plane: vec4f,
    // The pixels of the view that it has.
    min: vec2f,
    size: vec2f,
    // Where those start in the atlas.
    corner: vec2f,
    layer: u32,
    tolerance: f32,
}

var<storage> mirror_images: array<MirrorImage>;
// Radiance, and the depth that each thing seems to have behind the mirror.
var mirror_atlas: texture_2d_array<f32>;
// What the mirrors gave each pixel: radiance times its share of the ladder, and that share.
var mirrored: texture_2d<f32>;

fn mirror_texel(image: MirrorImage, at: vec2f) -> vec4f {
    let texel = image.corner + clamp(at - image.min, vec2f(0.5), image.size - 0.5);
    return textureLoad(mirror_atlas, vec2u(texel), image.layer, 0);
}

// With no mirror the texture is one texel of zeroes.
fn mirrored_at(pixel: vec2u) -> vec4f {
    return textureLoad(mirrored, min(pixel, textureDimensions(mirrored) - 1), 0);
}
