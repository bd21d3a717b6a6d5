// What a decal shows at a point of its box: a round mark, or an image from an atlas.

import specula::math::ramp;
import specula::response::linear;
import specula::view::{divisor, sight, view};

// Alpha is multiplied in. Each image has its first mip on the left, and the others stacked on the right.
var decal_colors: texture_2d<f32>;
var decal_normals: texture_2d<f32>;
// The corner and the size of each image, in 16 bits a number.
var<storage> decal_color_places: array<vec2u>;
var<storage> decal_normal_places: array<vec2u>;

override DECAL_COLORS = false;
override DECAL_NORMALS = false;

const MOST_DECAL_TAPS = 16.0;

// A pixel in the square of a decal's box, which runs from -1 to 1.
struct Spot {
    at: vec2f,
    // To the next pixel across, and down.
    steps: mat2x2f,
}

// The world's steps from a pixel to the next across and down, along the surface's own plane. Differences
// between pixels would be wrong at a silhouette.
fn surface_steps(at: vec2f, depth: f32, normal: vec3f) -> mat2x3f {
    let ray = sight(at);
    let slide = ray / min(dot(ray, normal), -0.01);
    let size = view.lens.xy * divisor(depth);
    let across = vec4f(size.x, 0, 0, 0) * view.world_from_view;
    let down = vec4f(0, size.y, 0, 0) * view.world_from_view;
    return mat2x3f(across - slide * dot(across, normal), down - slide * dot(down, normal));
}

fn spot_in(to_box: mat3x4f, at: vec3f, steps: mat2x3f) -> Spot {
    return Spot(at.xy, transpose(mat2x3f(to_box[0].xyz, to_box[1].xyz)) * steps);
}

// Colour times coverage, and coverage.
fn decal_mark(spot: Spot, image: u32, softness: f32) -> vec4f {
    if DECAL_COLORS && image != 0 {
        return filtered_image(decal_colors, decal_color_places[image], spot);
    }
    return vec4f(1 - ramp(1 - softness, 1, length(spot.at)));
}

// The slopes across and up.
fn decal_slope(spot: Spot, image: u32) -> vec2f {
    if DECAL_NORMALS && image != 0 {
        let texel = filtered_image(decal_normals, decal_normal_places[image], spot);
        let bump = 2 * texel.rgb - texel.a;
        return bump.xy / max(bump.z, 0.1 * texel.a + 1e-6) * texel.a;
    }
    return vec2f(0);
}

// Anisotropic: the mip suits the pixel's short axis, and taps spread along its long one.
fn filtered_image(atlas: texture_2d<f32>, place: vec2u, spot: Spot) -> vec4f {
    let corner = vec2u(place.x & 0xffff, place.x >> 16);
    let size = vec2u(place.y & 0xffff, place.y >> 16);
    let to_texels = vec2f(0.5, -0.5) * vec2f(size);
    let steps = mat2x2f(spot.steps[0] * to_texels, spot.steps[1] * to_texels);
    let long = select(steps[0], steps[1], dot(steps[1], steps[1]) > dot(steps[0], steps[0]));
    let major = max(length(long), 1e-6);
    let width = max(max(abs(determinant(steps)) / major, major / MOST_DECAL_TAPS), 1);
    let last = firstLeadingBit(max(size.x, size.y));
    let mip = min(log2(width), f32(last));
    let finer = mip_rectangle(corner, size, u32(mip));
    let coarser = mip_rectangle(corner, size, min(u32(mip) + 1, last));

    let taps = clamp(ceil(major / width - 0.5), 1, MOST_DECAL_TAPS);
    let stride = long / vec2f(size) * max(1 - width / major, 0) / max(taps - 1, 1);
    let first = spot.at * vec2f(0.5, -0.5) + 0.5 - stride * (taps - 1) / 2;
    var sum = vec4f(0);
    var tap = 0.0;
    loop {
        let uv = first + stride * tap;
        sum += mix(atlas_texel(atlas, finer, uv), atlas_texel(atlas, coarser, uv), fract(mip));
        continuing {
            tap += 1;
            break if tap >= taps || tap >= MOST_DECAL_TAPS;
        }
    }
    return sum / taps;
}

// The corner and the size of one mip.
fn mip_rectangle(corner: vec2u, size: vec2u, mip: u32) -> vec4f {
    let above = max(mip, 1) - 1;
    let offset = select(vec2u(0), vec2u(size.x, size.y - (size.y >> above) + above), mip > 0);
    return vec4f(vec4u(corner + offset, max(size >> vec2u(mip), vec2u(1))));
}

fn atlas_texel(atlas: texture_2d<f32>, rectangle: vec4f, uv: vec2f) -> vec4f {
    // Whole 256ths add to the corner exactly, so the result is the same wherever the image lies.
    let texel = floor(clamp(uv * rectangle.zw, vec2f(0.5), rectangle.zw - 0.5) * 256 + 0.5) / 256;
    return textureSampleLevel(atlas, linear, (rectangle.xy + texel) / vec2f(textureDimensions(atlas)), 0);
}
