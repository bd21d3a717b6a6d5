// The images of the mirrors that a view sees.

import specula::response::linear;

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
// Radiance, and the depth that each thing seems to have behind the mirror. It has mips if a mirror is rough.
var mirror_atlas: texture_2d_array<f32>;
// What the mirrors gave each pixel: radiance times its share of the ladder, and that share.
var mirrored: texture_2d<f32>;

fn mirror_texel(image: MirrorImage, at: vec2f) -> vec4f {
    let texel = image.corner + clamp(at - image.min, vec2f(0.5), image.size - 0.5);
    return textureLoad(mirror_atlas, vec2u(texel), image.layer, 0);
}

// Blurred by a mip, or by a finer one where that would smear a nearer thing over what lies behind it.
fn mirror_radiance(image: MirrorImage, at: vec2f, mip: f32) -> vec3f {
    const FINER = 1.5;
    let own = mirror_texel(image, at);
    let coarsest = min(log2(min(image.size.x, image.size.y) / 4), f32(textureNumLevels(mirror_atlas) - 1));
    for (var level = min(mip, coarsest); level > -FINER; level -= FINER) {
        let texel = blurred_texel(image, at, level);
        if texel.a >= 0.998 * own.a {
            return texel.rgb;
        }
    }
    return own.rgb;
}

fn blurred_texel(image: MirrorImage, at: vec2f, mip: f32) -> vec4f {
    // A coarse texel must not reach the atlas's other images.
    let inset = max(2 * exp2(mip) - 1.5, 0.5);
    let texel = image.corner + clamp(at - image.min, vec2f(inset), image.size - inset);
    return textureSampleLevel(mirror_atlas, linear, texel / vec2f(textureDimensions(mirror_atlas)), image.layer, mip);
}

// With no mirror the texture is one texel of zeroes.
fn mirrored_at(pixel: vec2u) -> vec4f {
    return textureLoad(mirrored, min(pixel, textureDimensions(mirrored) - 1), 0);
}
