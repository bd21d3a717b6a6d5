// Finds what each pixel of a mirror reflects, in that mirror's image.

import specula::finish::load_leading;
import specula::glossy::{glossy_ray, landing_mip, pack_guide};
import specula::mirrors::{land, landing_share, mirror_images, mirror_radiance, mirror_texel};
import specula::response::mean_head_on;
import specula::surface::{depth_at, is_sky, position_at};
import specula::view::{project, sight, view, view_position};

// Whether any ray may leave the mirror's own direction.
override PERTURBED: bool;

struct Varyings {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat, either) image: u32,
}

struct Found {
    @location(0) radiance: vec4f,
    @location(1) guide: vec2u,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Varyings {
    let image = mirror_images[index];
    let at = image.min + image.size * vec2f(vec2u(corner & 1, corner >> 1));
    return Varyings(vec4f((at / view.size - 0.5) * vec2f(2, -2), 0, 1), index);
}

@fragment
fn fragment(in: Varyings) -> Found {
    let pixel = vec2u(in.at.xy);
    let image = mirror_images[in.image];
    let surface = load_leading(pixel);
    let position = position_at(pixel);
    let depth = depth_at(pixel);
    let in_plane = abs(dot(image.plane, vec4f(position, 1))) < 2 * image.tolerance + 3e-4 * abs(depth);
    if is_sky(pixel) || !(surface.mirror && in_plane && dot(surface.smooth_normal, image.plane.xyz) > 0.99) {
        discard;
    }
    let ray = glossy_ray(pixel, surface.normal, -sight(in.at.xy), surface.roughness, mean_head_on(surface));
    let guide = pack_guide(depth, image.plane.xyz, surface.roughness, ray.weight);
    if !PERTURBED || (ray.spread == 0 && dot(surface.normal, image.plane.xyz) > 0.99998) {
        return Found(vec4f(mirror_texel(image, in.at.xy).rgb, 1), guide);
    }
    let start = view_position(in.at.xy, depth);
    let heading = vec4f(reflect(ray.direction, image.plane.xyz), 0) * view.view_from_world;
    let travelled = land(image, start, heading);
    let end = start + heading * travelled;
    let landing = project(end);
    let radiance = mirror_radiance(image, landing, landing_mip(ray, travelled, -end.z));
    return Found(vec4f(radiance, 1) * landing_share(image, landing), guide);
}
