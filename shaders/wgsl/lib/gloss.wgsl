// Rough reflections with one ray a pixel, and no noise or history.
//
// The pixels of a small tile share out the directions of the specular lobe, and the tile repeats.
// A tent filter one tile wide to each side then gives every direction the same weight.

import specula::ggx::{unshadowed, visible_normal};
import specula::math::{frame_around, pack_direction};
import specula::view::view;

struct Ray {
    direction: vec3f,
    // Its share of the lobe.
    weight: f32,
}

// The side of the tile: 1, 2, 4 or 8, by the pixels that the lobe spans.
fn tile_side(roughness: f32) -> u32 {
    let focal = select(view.size.y, 1 / view.lens.x, view.perspective > 0);
    let span = 2 * roughness * roughness * focal;
    return 1u << (u32(span > 1) + u32(span > 4) + u32(span > 16));
}

fn glossy_ray(pixel: vec2u, normal: vec3f, eye: vec3f, roughness: f32) -> Ray {
    let side = tile_side(roughness);
    if side == 1 {
        return Ray(reflect(-eye, normal), 1);
    }
    // A Latin square of strata, so that each row and each column covers the lobe too.
    let reversed = reverseBits(pixel) >> vec2u(countLeadingZeros(side) + 1);
    let stratum = vec2f(vec2u(reversed.x, (reversed.y + 3 * reversed.x) % side));
    let random = (stratum + (stratum.yx + 0.5) / f32(side)) / f32(side);

    let frame = frame_around(normal, eye);
    let local_eye = vec3f((eye * frame).xy, max(dot(eye, normal), 1e-3));
    let alpha = roughness * roughness;
    let direction = reflect(-local_eye, visible_normal(local_eye, alpha, random));
    return Ray(frame * direction, unshadowed(direction.z, local_eye.z, alpha));
}

// What the filter must know of a pixel with a ray. Zero means that it has none.
fn pack_guide(depth: f32, normal: vec3f, roughness: f32, weight: f32) -> vec2u {
    let in_view = vec4f(normal, 0) * view.view_from_world;
    let rest = (tile_side(roughness) << 16) | (u32(roughness * 15 + 0.5) << 20) | (u32(saturate(weight) * 254 + 1) << 24);
    return vec2u(bitcast<u32>(depth), pack_direction(in_view) | rest);
}
