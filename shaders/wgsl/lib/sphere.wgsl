// Three ways to lay the sphere of directions out flat.

import specula::math::{PI, from_octahedron, to_octahedron};

// An equirectangular picture has +Y along the top, +X in the middle, and +Z to its right.
fn sample_panorama(panorama: texture_2d<f32>, repeating: sampler, direction: vec3f, mip: f32) -> vec3f {
    let height = max(f32(textureDimensions(panorama).y) / exp2(ceil(mip)), 1);
    let u = 0.5 + atan2(direction.z, direction.x + 1e-20) / (2 * PI);
    let v = clamp(atan2(length(direction.xz), direction.y) / PI, 0.5 / height, 1 - 0.5 / height);
    return textureSampleLevel(panorama, repeating, vec2f(u, v), mip).rgb;
}

// The direction of a point on a cube map's face, from -1 to 1.
fn cube_direction(face: u32, at: vec2f) -> vec3f {
    let outward = select(1.0, -1.0, face % 2 == 1);
    let upright = select(vec3f(outward, -at.y, -at.x * outward), vec3f(at.x * outward, -at.y, outward), face >= 4);
    return select(upright, vec3f(at.x, outward, at.y * outward), face / 2 == 1);
}

// Filtered light is kept in tiles of octahedral maps: a sharp one, then one for each doubling of
// GGX's alpha up to 1, then one for diffuse light.
struct Tiles {
    // Each map's corner in the tile, its side, and its alpha.
    maps: array<vec4f, 12>,
    size: vec2u,
    columns: u32,
    // The number of the last map.
    diffuse: u32,
}

// The outer texels lie on the map's edges, where two of them share each direction. So bilinear
// lookups have no seam, and need no border.
fn map_direction(texel: vec2u, side: f32) -> vec3f {
    return from_octahedron(vec2f(texel) / (side - 1) * 2 - 1);
}

fn map_position(direction: vec3f, side: f32) -> vec2f {
    return (0.5 + 0.5 * to_octahedron(direction)) * (side - 1) + 0.5;
}

fn tile_corner(tile: u32, columns: u32, size: vec2u) -> vec2u {
    return vec2u(tile % columns, tile / columns) * size;
}
