// Shadow lookups for point and spot lights, in an atlas of cube faces.

import specula::pcf::{MIN_FACING, Receiver, pcf_3x3, shadow_bias};

// One shadow map of the atlas. A light has six, for +X, -X, +Y, -Y, +Z and -Z; a narrow spot's are all the same.
struct ShadowFace {
    right: vec3f,
    // The focal length in texels, or 0 for a face that no view sees.
    focal: f32,
    down: vec3f,
    // The near plane. A stored depth is this over the distance along the axis.
    near: f32,
    // The map's centre, in texels of the atlas.
    middle: vec2f,
}

var<storage> shadow_faces: array<ShadowFace>;
var shadow_atlas: texture_depth_2d_array;

// A light grazes the wall that it hangs on, and there the bias must clear the whole filter.
const GRAZING_BIAS_SCALE = 1.15;

// Whether the atlas has been drawn.
override PUNCTUAL_SHADOWS = false;

// A light's visibility from a point of a surface. `shadow` is the light's field, and `offset` is from the light.
fn punctual_shadow(shadow: u32, offset: vec3f, normal: vec3f) -> f32 {
    if !PUNCTUAL_SHADOWS || shadow == 0 {
        return 1;
    }
    let magnitudes = abs(offset);
    let x_is_major = magnitudes.x >= max(magnitudes.y, magnitudes.z);
    let axis = select(select(2u, 1u, magnitudes.y >= magnitudes.z), 0u, x_is_major);
    let major = select(select(offset.z, offset.y, magnitudes.y >= magnitudes.z), offset.x, x_is_major);
    let face = shadow_faces[shadow - 1 + 2 * axis + u32(major < 0)];
    let lit = pcf_3x3(shadow_atlas, vec2f(textureDimensions(shadow_atlas)), face_receiver(face, offset, normal));
    return select(1, lit, face.focal > 0);
}

fn face_receiver(face: ShadowFace, offset: vec3f, normal: vec3f) -> Receiver {
    let axes = mat3x3f(face.right, face.down, cross(face.right, face.down));
    let focal = max(face.focal, 1);
    let texel = dot(offset, axes[2]) / focal;
    let point = (offset + texel * GRAZING_BIAS_SCALE * shadow_bias(normal, -normalize(offset))) * axes;
    let axial_depth = max(point.z, 1e-6);
    // On a plane, depth is linear in the texels.
    let slope = (normal * axes).xy * face.near / (focal * max(-dot(normal, offset), MIN_FACING * length(offset)));
    return Receiver(0, face.middle + focal * point.xy / axial_depth, face.near / axial_depth, slope);
}
