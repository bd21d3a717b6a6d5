// Finds what each pixel of a mirror reflects, in that mirror's image.

import specula::gloss::{glossy_ray, pack_guide, tile_side};
import specula::math::{BRIGHTEST, ramp};
import specula::mirrors::{MirrorImage, mirror_images, mirror_texel};
import specula::surface::{depth_at, is_sky, load_surface, position_at};
import specula::view::{project, sight, view, view_position};

const STEPS = 12;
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
    if tile_side(surface.roughness) == 1 && dot(surface.normal, image.plane.xyz) > 0.99998 {
        return Found(vec4f(mirror_texel(image, in.at.xy).rgb, 1), pack_guide(depth, image.plane.xyz, 0, 1));
    }
    let ray = glossy_ray(pixel, surface.normal, -sight(in.at.xy), surface.roughness);
    let heading = vec4f(reflect(ray.direction, image.plane.xyz), 0) * view.view_from_world;
    let landing = land(image, view_position(in.at.xy, depth), heading);
    // A little past the image, its edge is a better guess than the next rung.
    let past = max(image.min - landing, landing - image.min - image.size) / view.size;
    let share = 1 - ramp(0.1, 0.5, max(past.x, past.y));
    let guide = pack_guide(depth, image.plane.xyz, surface.roughness, ray.weight);
    return Found(vec4f(mirror_texel(image, landing).rgb, 1) * share, guide);
}

// The image is a scene behind the glass, with depths. Marches a ray into it, in view space.
fn land(image: MirrorImage, start: vec3f, heading: vec3f) -> vec2f {
    let scale = select(0.25 * view.lens.x * view.size.x, -start.z, view.perspective > 0);
    // A ray that turns toward the eye leaves the image before it gets there.
    let most = select(1e3 * scale, -0.9 * start.z / heading.z, heading.z * view.perspective > 1e-3);
    var before = 0.0;
    for (var step = 1; step <= STEPS; step++) {
        // Even steps on the screen, but finer near the glass, where things touch it.
        let along = pow(f32(step) / STEPS, 1.5);
        var after = min(scale * along / (1.001 - along), most);
        let stride = after;
        if gap(image, start + heading * after) > 0 {
            for (var halving = 0; halving < HALVINGS; halving++) {
                let middle = min(0.5 * (before + after), 2 * before + scale);
                if gap(image, start + heading * middle) > 0 { after = middle; } else { before = middle; }
            }
            // Far behind what the image shows, the ray is passing behind it.
            if gap(image, start + heading * after) < 0.25 * after + (after - before) {
                return project(start + heading * after);
            }
        }
        before = stride;
    }
    return project(start + heading * before);
}

// How far a point is behind what the image shows.
fn gap(image: MirrorImage, position: vec3f) -> f32 {
    return min(-position.z, BRIGHTEST) - mirror_texel(image, project(position)).a;
}
