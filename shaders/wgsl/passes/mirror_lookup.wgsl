// Resolves planar reflections: finds each mirror pixel's radiance in that mirror's rendered view. Rough and bumpy
// mirrors march a ray into the view's depths.

import specula::anisotropy::widest_roughness;
import specula::finish::load_smoothest_layer;
import specula::glossy::{hit_mip, pack_guide, surface_ray};
import specula::mirrors::{hit_coverage, lies_in_mirror, march_mirror_image, mirror_images, mirror_radiance, mirror_texel};
import specula::response::mean_f0;
import specula::surface::{depth_at, is_sky, position_at};
import specula::view::{project, sight, view, view_position};

// Whether roughness or a normal map may turn any ray from the plane's mirror direction.
override PERTURBED: bool;

struct Varyings {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat, either) image: u32,
}

struct Reflection {
    @location(0) radiance: vec4f,
    // The denoiser's guide.
    @location(1) guide: vec2u,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Varyings {
    let image = mirror_images[index];
    let at = image.min + image.size * vec2f(vec2u(corner & 1, corner >> 1));
    return Varyings(vec4f((at / view.size - 0.5) * vec2f(2, -2), 0, 1), index);
}

@fragment
fn fragment(in: Varyings) -> Reflection {
    let pixel = vec2u(in.at.xy);
    let image = mirror_images[in.image];
    let surface = load_smoothest_layer(pixel);
    let position = position_at(pixel);
    let depth = depth_at(pixel);
    if is_sky(pixel) || !(surface.mirror && lies_in_mirror(image, position, depth, surface.smooth_normal)) {
        discard;
    }
    let roughness = widest_roughness(surface);
    let ray = surface_ray(pixel, surface, -sight(in.at.xy), roughness, mean_f0(surface));
    let guide = pack_guide(depth, image.plane.xyz, surface, roughness, ray.weight);
    if !PERTURBED || (ray.spread == 0 && dot(surface.normal, image.plane.xyz) > 0.99998) {
        return Reflection(vec4f(mirror_texel(image, in.at.xy).rgb, 1), guide);
    }
    let start = view_position(in.at.xy, depth);
    let direction = vec4f(reflect(ray.direction, image.plane.xyz), 0) * view.view_from_world;
    let hit_distance = march_mirror_image(image, start, direction);
    let end = start + direction * hit_distance;
    let hit_pixel = project(end);
    let radiance = mirror_radiance(image, hit_pixel, hit_mip(ray, hit_distance, -end.z));
    return Reflection(vec4f(radiance, 1) * hit_coverage(image, hit_pixel), guide);
}
