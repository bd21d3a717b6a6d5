// Tangent frames and normal maps.

import specula::math::direction_or_zero;
import specula::mesh::Varyings;

// The tangent and the bitangent: the directions of a texture's right and up on the surface.
fn tangents(in: Varyings, normal: vec3f, uv: vec2f, side: f32) -> mat2x3f {
    // Without vertex tangents, use the UV gradients from screen-space derivatives.
    let across = cross(dpdy(in.position), normal);
    let down = cross(normal, dpdx(in.position));
    let handedness = sign(dot(dpdx(in.position), across));
    let right = direction_or_zero((across * dpdx(uv.x) + down * dpdy(uv.x)) * handedness);
    let up = direction_or_zero((across * dpdx(uv.y) + down * dpdy(uv.y)) * -handedness);
    if in.tangent.w == 0 {
        return mat2x3f(right, up) * side;
    }
    let tangent = direction_or_zero(in.tangent.xyz);
    return mat2x3f(tangent * side, cross(normal, tangent) * sign(in.tangent.w));
}

// Normal mapping: perturbs a normal by a tangent-space texel.
fn normal_mapped(in: Varyings, front: bool, normal: vec3f, uv: vec2f, texel: vec3f, scale: f32) -> vec3f {
    let tangent_normal = texel * 2 - 1;
    return normalize(tangents(in, normal, uv, select(-1.0, 1.0, front)) * tangent_normal.xy * scale + normal * max(tangent_normal.z, 1e-3));
}

// Toksvig's specular anti-aliasing: a mip's mean normal is as short as the normals in it are spread, and that spread
// becomes roughness.
fn with_normal_variance(roughness: f32, texel: vec3f, scale: f32, lod: f32) -> f32 {
    // Rounding and compression shorten a normal by this much.
    const TOLERANCE = 0.01;
    const MAX_VARIANCE = 0.25;
    let mean = max(length(texel * 2 - 1), 0.1);
    let variance = min(2 * saturate(1 - TOLERANCE - mean) / mean * scale * scale, MAX_VARIANCE) * saturate(lod);
    let alpha = roughness * roughness;
    return select(roughness, sqrt(sqrt(alpha * alpha + variance)), variance > 0);
}

// The angle by which a normal turns from pixel to pixel.
fn bend_of(normal: vec3f) -> f32 {
    return max(length(dpdx(normal)), length(dpdy(normal)));
}
