// Shadow lookups for point and spot lights, in an atlas of cube faces.

import specula::pcf::receiver_on_plane;
import specula::pcss::{Fading, LightSource, opaque_visibility};
import specula::transmittance_maps::transmittance_to;

// One shadow map of the atlas. A light has six, for +X, -X, +Y, -Y, +Z and -Z; a narrow spot's are all the same.
struct ShadowFace {
    right: vec3f,
    // The focal length in texels, or 0 for a face that no view sees.
    focal: f32,
    down: vec3f,
    // The near plane. A stored depth is this over the distance along the axis.
    near: f32,
    // The map's centre, in texels of its layer.
    middle: vec2f,
    layer: u32,
    // 1 + the layer of its transmittance map, or 0.
    transmittance_layer: u32,
    // The light's radius in metres, and the widest blocker search that stays within the map, in texels.
    radius: f32,
    max_search: f32,
}

var<storage> shadow_faces: array<ShadowFace>;

// Whether the atlas has been drawn, and whether any of its lights has a radius.
override PUNCTUAL_SHADOWS = false;
override SOFT_PUNCTUAL_SHADOWS = false;

// The share of a light that reaches a point of a surface. `shadow` is the light's field, and `offset` is from the light.
fn punctual_shadow(shadow: u32, offset: vec3f, normal: vec3f) -> vec3f {
    if !PUNCTUAL_SHADOWS || shadow == 0 {
        return vec3f(1);
    }
    let magnitudes = abs(offset);
    let x_is_major = magnitudes.x >= max(magnitudes.y, magnitudes.z);
    let axis = select(select(2u, 1u, magnitudes.y >= magnitudes.z), 0u, x_is_major);
    let major = select(select(offset.z, offset.y, magnitudes.y >= magnitudes.z), offset.x, x_is_major);
    let face = shadow_faces[shadow - 1 + 2 * axis + u32(major < 0)];
    return select(vec3f(1), face_visibility(face, offset, normal), face.focal > 0);
}

fn face_visibility(face: ShadowFace, offset: vec3f, normal: vec3f) -> vec3f {
    // The search allows for casters that are this many times as far from the receiver as from the light.
    const FARTHEST_CASTER = 3.0;
    let axes = mat3x3f(face.right, face.down, cross(face.right, face.down));
    let point = offset * axes;
    let inverse_depth = 1 / max(point.z, face.near);
    let depth = face.near * inverse_depth;
    // Stored depth is linear over a plane, and a penumbra's radius is linear in it.
    let facing = vec3f((normal * axes).xy, -dot(normal, offset) * inverse_depth);
    let receiver = receiver_on_plane(face.layer, face.middle + face.focal * point.xy * inverse_depth, depth, face.focal / depth, facing);
    let spread = face.radius * inverse_depth;
    let source = LightSource(spread, min(FARTHEST_CASTER * spread * face.focal, face.max_search));
    return opaque_visibility(receiver, source, SOFT_PUNCTUAL_SHADOWS, Fading(), false) * transmittance_to(receiver, face.transmittance_layer);
}
