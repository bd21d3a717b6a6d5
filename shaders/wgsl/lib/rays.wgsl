// Rays that know materials: the surface that a ray meets, and the light that passes between two points.

import specula::bvh::{SHADOW_RAY, TriangleHit, WorldRay, bvh, object_from_world, trace_triangles};
import specula::math::{direction_or_zero, from_octahedron};
import specula::random::random;
import specula::ray_atlas::sample_ray_atlas;
import specula::ray_decals::{RAY_DECALS, with_decals};
import specula::surface::{Surface, matt_surface};
import specula::view::{pre_exposed, view};

// A texture's UV transform, and its cell in the atlas.
struct RayTexture {
    matrix: mat2x2f,
    shift: vec2f,
    // Counted from 1, or 0 for white.
    cell: u32,
    // Two bits for each axis, where 0 repeats, 1 mirrors and 2 clamps; and then its UV set.
    modes: u32,
}

struct RayMaterial {
    color: vec4f,
    emissive: vec3f,
    metallic: f32,
    // The colour of the light that it transmits, and the fraction that it does.
    transmission: vec4f,
    // F0 and F90 of its non-metal part.
    dielectric: vec4f,
    roughness: f32,
    // Alpha is tested against this. It is negative for a blended material.
    alpha_cutoff: f32,
    lit: u32,
    // Light passes through a water surface, but a ray from above sees it as a dark mirror.
    water: u32,
    // The colour, metallic-roughness and emissive textures.
    textures: array<RayTexture, 3>,
}

var<storage> ray_materials: array<RayMaterial>;

// A ray that has passed through this many surfaces stops at the next.
const MAX_LAYERS = 12;

struct SurfaceHit {
    found: bool,
    distance: f32,
    position: vec3f,
    // The triangle's own normal. Like the surface's, it faces the ray.
    face_normal: vec3f,
    surface: Surface,
    // The tint of the glass on the way.
    transmittance: vec3f,
}

// The first surface along a ray that does not let it through. A blended surface stops it at random, by its alpha.
// `spread` is the angle of the ray's cone, which chooses the textures' mips.
fn trace_surface(ray: WorldRay, spread: f32) -> SurfaceHit {
    var hit = SurfaceHit();
    hit.transmittance = vec3f(1);
    var rest = ray;
    var layers = 0;
    loop {
        let triangle = trace_triangles(rest);
        hit.found = triangle.instance != 0;
        hit.distance += triangle.distance;
        hit.position = rest.origin + rest.direction * triangle.distance;
        var passes = false;
        if hit.found {
            let point = hit_point(triangle, ray.direction);
            let material = ray_materials[point.material];
            let cone = point.uv_density * spread * hit.distance;
            hit.face_normal = point.face_normal;
            hit.surface = surface_of(point, cone);
            let chance = vec2f(random(), random());
            let is_covered = chance.x < hit.surface.alpha;
            let is_transmitted = chance.y < material.transmission.a * (1 - hit.surface.metallic) && !(material.water != 0 && point.is_front);
            passes = !triangle.opaque && layers < MAX_LAYERS && (!is_covered || is_transmitted);
            hit.transmittance *= select(vec3f(1), transmitted_color(point, hit.surface), passes && is_covered);
            rest = past(rest, triangle.distance);
        }
        layers++;
        continuing {
            break if !passes;
        }
    }
    if RAY_DECALS && hit.found {
        hit.surface = with_decals(hit.surface, hit.position, spread * hit.distance);
    }
    return hit;
}

// The fraction of light that travels along a ray for its whole reach.
fn trace_shadow(origin: vec3f, direction: vec3f, reach: f32) -> vec3f {
    var rest = WorldRay(origin, direction, reach, SHADOW_RAY);
    var transmittance = vec3f(1);
    var layers = 0;
    loop {
        let triangle = trace_triangles(rest);
        transmittance *= f32(!triangle.opaque && layers < MAX_LAYERS);
        let passes = triangle.instance != 0 && any(transmittance > vec3f(0));
        if passes {
            let point = hit_point(triangle, direction);
            let surface = colored_surface(point, 0);
            transmittance *= mix(vec3f(1), transmitted_color(point, surface) * ray_materials[point.material].transmission.a, surface.alpha);
            rest = past(rest, triangle.distance);
        }
        layers++;
        continuing {
            break if !passes || all(transmittance == vec3f(0));
        }
    }
    return transmittance;
}

// The origin for a ray that leaves a hit: far enough from its triangle for the rounding of positions.
fn ray_origin(hit: SurfaceHit) -> vec3f {
    return hit.position + hit.face_normal * rounding_error(hit.position, hit.distance);
}

fn rounding_error(position: vec3f, distance: f32) -> f32 {
    return 2e-6 * length(view.origin) + 2e-5 * (length(position) + distance);
}

// The part of a ray beyond a hit.
fn past(ray: WorldRay, distance: f32) -> WorldRay {
    let step = distance + rounding_error(ray.origin, distance);
    return WorldRay(ray.origin + ray.direction * step, ray.direction, ray.reach - step, ray.kind);
}

// The interpolated vertices at a hit.
struct HitPoint {
    material: u32,
    layers: u32,
    // The entity's own emission. Its tint is in `color`.
    glow: vec3f,
    opacity: f32,
    is_front: bool,
    face_normal: vec3f,
    normal: vec3f,
    color: vec4f,
    uv_sets: mat3x2f,
    // The first UV set's change in a metre.
    uv_density: f32,
}

fn hit_point(hit: TriangleHit, direction: vec3f) -> HitPoint {
    let corners = array(bvh[hit.triangle], bvh[hit.triangle + 1], bvh[hit.triangle + 2]);
    let to_object = object_from_world(hit.instance);
    let normal_to_world = mat3x3f(to_object[0].xyz, to_object[1].xyz, to_object[2].xyz);
    let weights = vec3f(1 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
    // A vertex is its normal, its colour and its third UV set, and in the next row the first two.
    let vertices = array(bvh[corners[0].w], bvh[corners[1].w], bvh[corners[2].w]);
    let uvs = mat3x4f(bitcast<vec4f>(bvh[corners[0].w + 1]), bitcast<vec4f>(bvh[corners[1].w + 1]), bitcast<vec4f>(bvh[corners[2].w + 1]));
    let normals = mat3x3f(vertex_normal(vertices[0].x), vertex_normal(vertices[1].x), vertex_normal(vertices[2].x));
    let colors = mat3x4f(vertex_color(vertices[0].y), vertex_color(vertices[1].y), vertex_color(vertices[2].y));

    let face = normal_to_world * cross(bitcast<vec3f>(corners[1].xyz), bitcast<vec3f>(corners[2].xyz));
    let uv_area = abs(determinant(mat2x2f(uvs[1].xy - uvs[0].xy, uvs[2].xy - uvs[0].xy)));
    var point: HitPoint;
    let tint = bvh[hit.instance + 4];
    point.material = bvh[hit.instance + 3].z;
    point.layers = bvh[hit.instance + 3].y >> 8;
    point.glow = vec3f(unpack2x16float(tint.z), unpack2x16float(tint.w).x);
    point.opacity = unpack2x16float(tint.y).y;
    point.is_front = dot(face, direction) < 0;
    point.face_normal = direction_or_zero(select(-face, face, point.is_front));
    let interpolated = direction_or_zero(normal_to_world * (normals * weights));
    point.normal = normalize(faceForward(interpolated, -point.face_normal, interpolated) + 1e-4 * point.face_normal);
    point.color = colors * weights * vec4f(unpack2x16float(tint.x), unpack2x16float(tint.y).x, 1);
    let third_uvs = mat3x2f(bitcast<vec2f>(vertices[0].zw), bitcast<vec2f>(vertices[1].zw), bitcast<vec2f>(vertices[2].zw));
    point.uv_sets = mat3x2f((uvs * weights).xy, (uvs * weights).zw, third_uvs * weights);
    point.uv_density = sqrt(uv_area * abs(determinant(normal_to_world)) / max(length(face), 1e-30));
    return point;
}

fn vertex_normal(bits: u32) -> vec3f {
    return from_octahedron(unpack2x16snorm(bits)) * f32(bits != 0x80008000);
}

// The colour is stored as its square root.
fn vertex_color(bits: u32) -> vec4f {
    let stored = unpack4x8unorm(bits);
    return vec4f(stored.rgb * stored.rgb, stored.a);
}

// A surface with its colour and its coverage alone. `cone` is the ray's width in UV units.
fn colored_surface(point: HitPoint, cone: f32) -> Surface {
    let cutoff = ray_materials[point.material].alpha_cutoff;
    // A mip's mean alpha would not keep a cutout's coverage.
    let color = ray_materials[point.material].color * point.color * sample_cell(point, 0, select(cone, 0, cutoff > 0));
    var surface = matt_surface(saturate(color.rgb), point.normal);
    surface.alpha = select(step(cutoff, color.a), saturate(color.a), cutoff < 0) * point.opacity;
    surface.emissive = color.rgb;
    return surface;
}

fn surface_of(point: HitPoint, cone: f32) -> Surface {
    let material = ray_materials[point.material];
    let packed = sample_cell(point, 1, cone);
    var surface = colored_surface(point, cone);
    surface.metallic = material.metallic * packed.b;
    surface.roughness = material.roughness * packed.g;
    surface.dielectric = material.dielectric.rgb;
    surface.dielectric_edge = material.dielectric.a;
    surface.lit = material.lit != 0;
    // Transparent surfaces take no decals.
    surface.layers = select(0, point.layers, surface.alpha > 0.99 && material.transmission.a == 0);
    surface.emissive = pre_exposed(select(surface.emissive, material.emissive * sample_cell(point, 2, cone).rgb, surface.lit) + point.glow);
    return surface;
}

fn transmitted_color(point: HitPoint, surface: Surface) -> vec3f {
    return ray_materials[point.material].transmission.rgb * select(surface.color, vec3f(1), ray_materials[point.material].water != 0);
}

fn sample_cell(point: HitPoint, slot: u32, cone: f32) -> vec4f {
    let map = ray_materials[point.material].textures[slot];
    let uv = map.matrix * (point.uv_sets * vec3f(vec3u(map.modes >> 4) == vec3u(0, 1, 2))) + map.shift;
    let wrap = (vec2u(map.modes) >> vec2u(0, 2)) & vec2u(3);
    let wrapped = select(select(uv, 1 - abs(2 * fract(uv / 2) - 1), wrap == vec2u(1)), fract(uv), wrap == vec2u(0));
    return sample_ray_atlas(map.cell, wrapped, cone * length(map.matrix[0]));
}
