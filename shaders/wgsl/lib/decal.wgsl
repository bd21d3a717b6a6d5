// Decal sampling: a soft disc, or an image from the decal atlas with anisotropic filtering done in the shader.

import specula::math::ramp;
import specula::response::linear;
import specula::view::{clip_w, sight, view};

// Alpha is premultiplied. Each image has mip 0 on the left, and the other mips stacked on the right.
var decal_colors: texture_2d<f32>;
var decal_normals: texture_2d<f32>;
// Each image's rectangle in its atlas: corner and size, in 16 bits a component.
var<storage> decal_color_places: array<vec2u>;
var<storage> decal_normal_places: array<vec2u>;

override DECAL_COLORS = false;
override DECAL_NORMALS = false;

const MAX_DECAL_TAPS = 16.0;

// A pixel's position in the decal's square, from -1 to 1, with its screen-space derivatives.
struct DecalCoords {
    position: vec2f,
    derivatives: mat2x2f,
}

// The screen-space derivatives of the world position, from the surface's plane. Finite differences would be wrong at
// a silhouette.
fn position_derivatives(at: vec2f, depth: f32, normal: vec3f) -> mat2x3f {
    let ray = sight(at);
    let onto_plane = ray / min(dot(ray, normal), -0.01);
    let pixel_size = view.lens.xy * clip_w(depth);
    let dx = vec4f(pixel_size.x, 0, 0, 0) * view.world_from_view;
    let dy = vec4f(0, pixel_size.y, 0, 0) * view.world_from_view;
    return mat2x3f(dx - onto_plane * dot(dx, normal), dy - onto_plane * dot(dy, normal));
}

fn decal_coords(to_box: mat3x4f, box_point: vec3f, derivatives: mat2x3f) -> DecalCoords {
    return DecalCoords(box_point.xy, transpose(mat2x3f(to_box[0].xyz, to_box[1].xyz)) * derivatives);
}

// The decal's colour, premultiplied by its coverage.
fn decal_color(coords: DecalCoords, image: u32, softness: f32) -> vec4f {
    if DECAL_COLORS && image != 0 {
        return sample_anisotropic(decal_colors, decal_color_places[image], coords);
    }
    return vec4f(1 - ramp(1 - softness, 1, length(coords.position)));
}

// The normal map's slopes along the decal's x and y.
fn decal_slope(coords: DecalCoords, image: u32) -> vec2f {
    if DECAL_NORMALS && image != 0 {
        let texel = sample_anisotropic(decal_normals, decal_normal_places[image], coords);
        let tangent_normal = 2 * texel.rgb - texel.a;
        return tangent_normal.xy / max(tangent_normal.z, 0.1 * texel.a + 1e-6) * texel.a;
    }
    return vec2f(0);
}

// Anisotropic filtering: the mip suits the footprint's minor axis, and the taps spread along its major axis.
fn sample_anisotropic(atlas: texture_2d<f32>, packed_rectangle: vec2u, coords: DecalCoords) -> vec4f {
    let corner = vec2u(packed_rectangle.x & 0xffff, packed_rectangle.x >> 16);
    let size = vec2u(packed_rectangle.y & 0xffff, packed_rectangle.y >> 16);
    let to_texels = vec2f(0.5, -0.5) * vec2f(size);
    let derivatives = mat2x2f(coords.derivatives[0] * to_texels, coords.derivatives[1] * to_texels);
    let major_axis = select(derivatives[0], derivatives[1], dot(derivatives[1], derivatives[1]) > dot(derivatives[0], derivatives[0]));
    let major = max(length(major_axis), 1e-6);
    let width = max(max(abs(determinant(derivatives)) / major, major / MAX_DECAL_TAPS), 1);
    let last = firstLeadingBit(max(size.x, size.y));
    let mip = min(log2(width), f32(last));
    let finer = mip_rectangle(corner, size, u32(mip));
    let coarser = mip_rectangle(corner, size, min(u32(mip) + 1, last));

    let taps = clamp(ceil(major / width - 0.5), 1, MAX_DECAL_TAPS);
    let stride = major_axis / vec2f(size) * max(1 - width / major, 0) / max(taps - 1, 1);
    let first = coords.position * vec2f(0.5, -0.5) + 0.5 - stride * (taps - 1) / 2;
    var sum = vec4f(0);
    var tap = 0.0;
    loop {
        let uv = first + stride * tap;
        sum += mix(atlas_texel(atlas, finer, uv), atlas_texel(atlas, coarser, uv), fract(mip));
        continuing {
            tap += 1;
            break if tap >= taps || tap >= MAX_DECAL_TAPS;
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
    // Coordinates are rounded to 1/256 texel, which adds to the corner exactly. So the result does not depend on the
    // image's position in the atlas.
    let texel = floor(clamp(uv * rectangle.zw, vec2f(0.5), rectangle.zw - 0.5) * 256 + 0.5) / 256;
    return textureSampleLevel(atlas, linear, (rectangle.xy + texel) / vec2f(textureDimensions(atlas)), 0);
}
