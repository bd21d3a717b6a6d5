// Mappings between directions and texels: equirectangular panoramas, cube faces, and the tiles of an IBL atlas.

import specula::math::PI;

// An equirectangular image has +Y along the top, +X in the middle, and +Z to its right.
fn sample_panorama(panorama: texture_2d<f32>, repeating: sampler, direction: vec3f, mip: f32) -> vec3f {
    let height = max(f32(textureDimensions(panorama).y) / exp2(ceil(mip)), 1);
    let u = 0.5 + atan2(direction.z, direction.x + 1e-20) / (2 * PI);
    let v = clamp(atan2(length(direction.xz), direction.y + 1e-20) / PI, 0.5 / height, 1 - 0.5 / height);
    return textureSampleLevel(panorama, repeating, vec2f(u, v), mip).rgb;
}

// The direction of a point on a cube map's face, from -1 to 1.
fn cube_direction(face: u32, uv: vec2f) -> vec3f {
    let outward = select(1.0, -1.0, face % 2 == 1);
    let side_face = select(vec3f(outward, -uv.y, -uv.x * outward), vec3f(uv.x * outward, -uv.y, outward), face >= 4);
    return select(side_face, vec3f(uv.x, outward, uv.y * outward), face / 2 == 1);
}

// The layout of an IBL atlas. Each probe has a tile of prefiltered cube maps: a sharp one, one for each doubling of
// GGX's alpha up to 1, then the irradiance map. A map is a cube's faces, three across and two down. An array of real
// cube maps would hold only 42 probes within the default limits.
struct Tiles {
    // For each map: its corner in the tile, the side of its faces, and its alpha.
    maps: array<vec4f, 12>,
    size: vec2u,
    columns: u32,
    // The index of the irradiance map, which is the last.
    diffuse: u32,
}

// The alpha of every texel of a probe that is inside geometry: an occluder at a distance of nearly 0.
const BURIED = -1e4;

// A face's outer texels lie on its edges, where its neighbour has the same directions. So bilinear
// lookups have no seam, and need no border.
fn map_direction(texel: vec2u, side: u32) -> vec3f {
    let face = texel / side;
    return normalize(cube_direction(2 * face.x + face.y, vec2f(texel % side) / f32(side - 1) * 2 - 1));
}

// The inverse of `map_direction`, in texels.
fn map_position(direction: vec3f, side: f32) -> vec2f {
    let d = direction;
    let size = abs(d);
    // The face's u and v, the major component, and its axis.
    var face = vec4f(d.x * sign(d.z), -d.y, d.z, 2);
    face = select(face, vec4f(d.x, d.z * sign(d.y), d.y, 1), size.y > size.z);
    face = select(face, vec4f(-d.z * sign(d.x), -d.y, d.x, 0), size.x > max(size.y, size.z));
    return vec2f(face.w, f32(face.z < 0)) * side + (0.5 + 0.5 * face.xy / abs(face.z)) * (side - 1) + 0.5;
}

fn tile_corner(tile: u32, columns: u32, size: vec2u) -> vec2u {
    return vec2u(tile % columns, tile / columns) * size;
}
