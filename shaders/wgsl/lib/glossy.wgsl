// Rough reflections with one ray a pixel, and no noise or history.
//
// The pixels of a small tile share out the directions of the specular lobe, and the tile repeats.
// A tent filter a whole number of tiles wide then gives every direction the same weight. Each ray
// reads a mip as coarse as the gap to its neighbours, so that no highlight falls between them.

import specula::ggx::{distribution, grazing, smith, unshadowed, visible_normal};
import specula::math::{frame_around, pack_direction, unpack_direction};
import specula::view::{divisor, view};

struct Ray {
    direction: vec3f,
    // Its share of the lobe, up to a factor.
    weight: f32,
    // The angle that it stands for.
    spread: f32,
}

// The filter doubles its width in this many grades, and the tile then follows.
const GRADES = 5u;

// From 0 for no filter to 20 for 16 pixels. More rays need more pixels and so blur what touches the
// surface; the root of the pixels that the lobe spans balances the two errors.
fn filter_grade(roughness: f32) -> u32 {
    let focal = select(view.size.y, 1 / view.lens.x, view.perspective > 0);
    return u32(f32(GRADES) * log2(clamp(roughness * sqrt(4 * focal), 1, 16.1)));
}

// 1, 2, 4, 8 or 16.
fn tile_side(grade: u32) -> u32 {
    return 1u << (grade / GRADES);
}

// `head_on` is the reflectance whose Fresnel term shapes the lobe.
fn glossy_ray(pixel: vec2u, normal: vec3f, eye: vec3f, roughness: f32, head_on: f32) -> Ray {
    let side = tile_side(filter_grade(roughness));
    if side == 1 {
        return Ray(reflect(-eye, normal), 0.25, 0);
    }
    // A Latin square of strata, so that each row and each column covers the lobe too.
    let reversed = reverseBits(pixel) >> vec2u(countLeadingZeros(side) + 1);
    let stratum = vec2f(vec2u(reversed.x, (reversed.y + 3 * reversed.x) % side));
    let random = (stratum + (stratum.yx + 0.5) / f32(side)) / f32(side);

    let frame = frame_around(normal, eye);
    let local_eye = vec3f((eye * frame).xy, max(dot(eye, normal), 1e-3));
    let alpha = roughness * roughness;
    let facet = visible_normal(local_eye, alpha, random);
    let direction = reflect(-local_eye, facet);
    let fresnel = mix(vec2f(max(head_on, 0.01)), vec2f(1), vec2f(grazing(dot(local_eye, facet)), grazing(local_eye.z)));
    // A quarter, so that a ray may outweigh the mirror direction and still be packed.
    let weight = 0.25 * unshadowed(direction.z, local_eye.z, alpha) * fresnel.x / fresnel.y;
    let density = distribution(facet.z, alpha) / (2 * (local_eye.z + smith(local_eye.z, alpha)));
    return Ray(frame * direction, weight, inverseSqrt(density) / f32(side));
}

// The mip to read where a ray lands, after `distance` and at `depth`. It is a little finer than the
// ray's footprint, since a bilinear lookup widens it again.
fn landing_mip(ray: Ray, distance: f32, depth: f32) -> f32 {
    return log2(max(0.75 * ray.spread * distance / (view.lens.x * divisor(depth)), 1));
}

// What the filter must know of a pixel with a ray. Zero means that it has none.
fn pack_guide(depth: f32, normal: vec3f, roughness: f32, weight: f32) -> vec2u {
    let in_view = vec4f(normal, 0) * view.view_from_world;
    let rest = filter_grade(roughness) | (u32(roughness * 15 + 0.5) << 5) | (u32(saturate(weight) * 126 + 1) << 9);
    return vec2u(bitcast<u32>(depth), pack_direction(in_view) | (rest << 16));
}

struct Guide {
    depth: f32,
    // In view space.
    normal: vec3f,
    grade: u32,
    // In fifteenths.
    roughness: i32,
    // 0 with no ray.
    weight: f32,
}

fn unpack_guide(bits: vec2u) -> Guide {
    let rest = bits.y >> 16;
    return Guide(bitcast<f32>(bits.x), unpack_direction(bits.y), rest & 31, i32((rest >> 5) & 15), f32(rest >> 9));
}
