// Mirrors and the trace for one point, where there are no neighbours to share rays with.

import specula::math::ramp;
import specula::mirrors::{MIRRORS, MirrorImage, land, landing_share, mirror_images, mirror_radiance};
import specula::response::linear;
import specula::shading::or_else;
import specula::surface::{Surface, depth_snapshot};
import specula::ssr::{trace, traced_share};
import specula::view::{divisor, project, view};

// The colour behind what is being drawn, from its top left corner, with mips if anything is rough.
var color_mips: texture_2d<f32>;

// Whether the material is smooth enough to trace.
override TRACED = false;

// Radiance times their share of the ladder, and that share.
// `above` is how far over a mirror a point that is no mirror itself may lie, and still show its image.
fn forward_reflection(position: vec3f, surface: Surface, eye: vec3f, above: f32) -> vec4f {
    let start = vec4f(position, 1) * view.view_from_world;
    // A steep ripple must not turn the ray into the surface.
    let bounced = reflect(-eye, surface.normal);
    let direction = bounced - 2 * min(dot(bounced, surface.smooth_normal), 0) * surface.smooth_normal;
    var light = vec4f(0);
    if MIRRORS {
        light = from_mirror(position, start, direction, surface, above);
    }
    if TRACED {
        // Where mirrors answer everything, a view has no pyramid or no color_mips.
        let able = textureNumLevels(depth_snapshot) > 1 && any(textureDimensions(color_mips) > vec2u(1));
        light = or_else(light, from_screen(start, direction, surface, able && light.a < 0.996));
    }
    return light;
}

fn sample_color_mips(at: vec2f, mip: f32) -> vec3f {
    let inset = 0.5 * exp2(mip);
    return textureSampleLevel(color_mips, linear, clamp(at, vec2f(0), view.size - inset) / vec2f(textureDimensions(color_mips)), mip).rgb;
}

// The mip in which a texel is as wide as a lobe is after some distance.
fn lobe_mip(alpha: f32, distance: f32, depth: f32) -> f32 {
    return log2(max(2 * alpha * distance / (view.lens.x * divisor(depth)), 1));
}

fn from_mirror(position: vec3f, start: vec3f, direction: vec3f, surface: Surface, above: f32) -> vec4f {
    var found = arrayLength(&mirror_images);
    var least = 1e30;
    for (var number = 0u; number < arrayLength(&mirror_images); number++) {
        let image = mirror_images[number];
        let height = abs(dot(image.plane, vec4f(position, 1)));
        let near = select(above, above + 2 * image.tolerance + 3e-4 * abs(start.z), surface.mirror || above > 0);
        if height < min(near, least) && dot(surface.smooth_normal, image.plane.xyz) > 0.99 {
            found = number;
            least = height;
        }
    }
    if found < arrayLength(&mirror_images) {
        return streaked(mirror_images[found], start, direction, surface);
    }
    return vec4f(0);
}

// A rough lobe keeps its width in the plane of incidence, and is narrower across it by the cosine.
// So it is a line of lookups, in the mip of the narrow side.
fn streaked(image: MirrorImage, start: vec3f, direction: vec3f, surface: Surface) -> vec4f {
    const MOST_LOOKUPS = 16.0;
    let normal = vec4f(image.plane.xyz, 0) * view.view_from_world;
    let heading = reflect(vec4f(direction, 0) * view.view_from_world, normal);
    let alpha = surface.roughness * surface.roughness;
    let clean = alpha < 1e-4 && dot(surface.normal, image.plane.xyz) > 0.999999;
    var travelled = 0.0;
    if !clean {
        travelled = land(image, start, heading);
    }
    let end = start + heading * travelled;
    let landing = project(end);
    let sideways = normal - heading * dot(normal, heading);
    let streak = project(end + sideways * (3 * alpha * travelled)) - landing;
    let mip = max(lobe_mip(alpha * abs(dot(normal, heading)), travelled, -end.z), log2(1 + 2 * length(streak) / MOST_LOOKUPS));
    let count = clamp(ceil(2 * length(streak) / exp2(mip)), 1, MOST_LOOKUPS);
    var sum = vec4f(0);
    var lookup = 0.5;
    loop {
        let along = 2 * lookup / count - 1;
        sum += vec4f(mirror_radiance(image, landing + streak * along, mip), 1) * (1 - ramp(0, 1, abs(along)));
        continuing {
            lookup += 1;
            break if !(lookup < count);
        }
    }
    return sum / sum.a * landing_share(image, landing);
}

fn from_screen(start: vec3f, direction: vec3f, surface: Surface, wanted: bool) -> vec4f {
    let settings = view.screen_space;
    let share = traced_share(surface.roughness) * f32(wanted);
    let hit = trace(start, direction, settings.reach, settings.thickness, select(0, settings.steps, share > 0));
    let depth = -(start + vec4f(direction, 0) * view.view_from_world * hit.distance).z;
    let mip = lobe_mip(surface.roughness * surface.roughness * settings.blur, hit.distance, max(depth, 1e-6));
    return vec4f(sample_color_mips(vec2f(hit.pixel) + 0.5, mip), 1) * hit.confidence * share;
}
