// Pre-skinned decal projection: each pixel of a sticky decal's receiver knows its place in the mesh's bind pose, and
// the decal's box is tested there.

import specula::math::{pack_direction, unpack_direction};
import specula::view::view;

struct StickyDecal {
    pose: mat3x4f,
    receiver: u32,
}

// A pixel's surface in the space of a decal's pose: the world, or its receiver's bind pose.
struct DecalSurface {
    position: vec3f,
    normal: vec3f,
    // Of the position, along the screen's x and y.
    derivatives: mat2x3f,
}

var<storage> sticky_decals: array<StickyDecal>;
// The position's bits; then the normal in the low half of a word, and the receiver's number in the high half.
var bind_poses: texture_2d<u32>;

override STICKY_DECALS = false;

fn pack_bind_pose(position: vec3f, normal: vec3f, receiver: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(position), pack_direction(normal) | (short_number(receiver) << 16));
}

// A receiver's number in 16 bits. Only 0 becomes 0.
fn short_number(receiver: u32) -> u32 {
    return select((receiver - 1) % 0xffff + 1, 0, receiver == 0);
}

// The box that a decal projects from, given its record's. The receiver is 0 if that box is in the world.
fn decal_box(pose: mat3x4f, tags: u32) -> StickyDecal {
    if STICKY_DECALS && (tags >> 8) != 0 {
        let sticky = sticky_decals[(tags >> 8) - 1];
        if sticky.receiver != 0 {
            return StickyDecal(sticky.pose, short_number(sticky.receiver));
        }
    }
    return StickyDecal(pose, 0);
}

// 0 where the pixel's mesh has no sticky decals.
fn receiver_at(pixel: vec2u) -> u32 {
    return textureLoad(bind_poses, pixel, 0).w >> 16;
}

fn bind_surface_at(pixel: vec2u) -> DecalSurface {
    let texel = textureLoad(bind_poses, pixel, 0);
    let derivatives = mat2x3f(bind_derivative(pixel, texel, vec2i(1, 0)), bind_derivative(pixel, texel, vec2i(0, 1)));
    return DecalSurface(bitcast<vec3f>(texel.xyz), unpack_direction(texel.w), derivatives);
}

// The smaller of the two one-sided differences, since one side may be past a silhouette.
fn bind_derivative(pixel: vec2u, texel: vec4u, step: vec2i) -> vec3f {
    let before = -bind_difference(texel, vec2i(pixel) - step);
    let after = bind_difference(texel, vec2i(pixel) + step);
    let take_after = all(before == vec3f(0)) || (any(after != vec3f(0)) && dot(after, after) < dot(before, before));
    return select(before, after, take_after);
}

// Zero if the neighbour is off screen, or on another mesh.
fn bind_difference(texel: vec4u, neighbor: vec2i) -> vec3f {
    let other = textureLoad(bind_poses, clamp(neighbor, vec2i(0), vec2i(view.size) - 1), 0);
    return select(vec3f(0), bitcast<vec3f>(other.xyz) - bitcast<vec3f>(texel.xyz), (other.w >> 16) == (texel.w >> 16));
}
