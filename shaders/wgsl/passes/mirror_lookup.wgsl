// Finds what each pixel of a mirror reflects, in that mirror's image.

import specula::gloss::{glossy_ray, landing_mip, pack_guide};
import specula::math::{BRIGHTEST, ramp};
import specula::mirrors::{MirrorImage, mirror_images, mirror_radiance, mirror_texel};
import specula::response::mean_head_on;
import specula::surface::{depth_at, is_sky, load_surface, position_at};
import specula::view::{project, sight, view, view_position};

const MOST_STEPS = 24.0;
const PIXELS_A_STEP = 2.0;
const HALVINGS = 5;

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
    let surface = load_surface(pixel);
    let position = position_at(pixel);
    let depth = depth_at(pixel);
    let in_plane = abs(dot(image.plane, vec4f(position, 1))) < 2 * image.tolerance + 3e-4 * abs(depth);
    if is_sky(pixel) || !(surface.mirror && in_plane && dot(surface.smooth_normal, image.plane.xyz) > 0.99) {
        discard;
    }
    let ray = glossy_ray(pixel, surface.normal, -sight(in.at.xy), surface.roughness, mean_head_on(surface));
    let guide = pack_guide(depth, image.plane.xyz, surface.roughness, ray.weight);
    if ray.spread == 0 && dot(surface.normal, image.plane.xyz) > 0.99998 {
        return Found(vec4f(mirror_texel(image, in.at.xy).rgb, 1), guide);
    }
    let start = view_position(in.at.xy, depth);
    let heading = vec4f(reflect(ray.direction, image.plane.xyz), 0) * view.view_from_world;
    let travelled = land(image, start, heading);
    let end = start + heading * travelled;
    let landing = project(end);
    // A little past the image, its edge is a better guess than the next rung.
    let past = max(image.min - landing, landing - image.min - image.size) / view.size;
    let share = 1 - ramp(0.1, 0.5, max(past.x, past.y));
    return Found(vec4f(mirror_radiance(image, landing, landing_mip(ray, travelled, -end.z)), 1) * share, guide);
}

// The image is a scene behind the glass, with depths. How far a ray goes into it, in view space.
fn land(image: MirrorImage, start: vec3f, heading: vec3f) -> f32 {
    let scale = select(0.25 * view.lens.x * view.size.x, -start.z, view.perspective > 0);
    // A ray that turns toward the eye leaves the image before it gets there.
    let most = select(1e3 * scale, -0.9 * start.z / heading.z, heading.z * view.perspective > 1e-3);
    let pixels = distance(project(start), project(start + heading * min(4 * scale, most)));
    let steps = clamp(ceil(pixels / PIXELS_A_STEP), 3, MOST_STEPS);
    var before = 0.0;
    var in_the_open = true;
    // The image lacks what lies behind a thing. The farthest that the ray passed over stands in.
    var stand_in = 0.0;
    var farthest = -BRIGHTEST;
    // The image's depths are half floats.
    let rounding = 0.002 * abs(start.z);
    // What touches the glass is open toward it, so the first step goes no further than that.
    let touching = 2 * max(-gap(image, start), rounding);
    for (var step = 0.0; step <= steps; step += 1) {
        // Even steps on the screen, but finer near the glass.
        let along = pow(max(step, 0.5) / steps, 1.5);
        let stride = min(scale * along / (1.001 - along), select(most, touching, step == 0));
        let position = start + heading * stride;
        let behind = gap(image, position);
        let shown = mirror_texel(image, project(position)).a;
        if shown >= farthest {
            stand_in = stride;
            farthest = shown;
        }
        if behind > 0 && in_the_open {
            var after = stride;
            for (var halving = 0; halving < HALVINGS; halving++) {
                let middle = min(0.5 * (before + after), 2 * before + scale);
                if gap(image, start + heading * middle) > 0 { after = middle; } else { before = middle; }
            }
            // Far behind what the image shows, the ray is passing behind it.
            if gap(image, start + heading * after) < 0.25 * before + (before - after) * heading.z + rounding {
                return after;
            }
        }
        before = stride;
        in_the_open = behind <= 0;
    }
    return select(stand_in, before, in_the_open);
}

// How far a point is behind what the image shows.
fn gap(image: MirrorImage, position: vec3f) -> f32 {
    return min(-position.z, BRIGHTEST) - mirror_texel(image, project(position)).a;
}
