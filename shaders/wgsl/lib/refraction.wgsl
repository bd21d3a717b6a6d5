// Screen-space refraction: where on the screen a transmissive surface finds its background, and how blurred that is.

import specula::color_mips::lobe_mip;
import specula::material::material;
import specula::mesh::Varyings;
import specula::surface::{Surface, depth_at};
import specula::view::{project, view, world_position};

struct Refraction {
    // From the fragment to its background, in pixels.
    offset: vec2f,
    mip: f32,
    // Blue's offset is longer than green's by this fraction, and red's is shorter.
    dispersion: f32,
}

fn opaque_depth_near(at: vec2f) -> f32 {
    return min(depth_at(vec2u(clamp(at, vec2f(0), view.size - 1))), 1e6);
}

// The distance from a surface down to the opaque geometry at a pixel, along the normal.
fn depth_under(in: Varyings, at: vec2f, surface: Surface) -> f32 {
    return max(dot(in.position - world_position(at, opaque_depth_near(at)), surface.smooth_normal), 0);
}

// A volume bends the ray for its thickness, as `KHR_materials_volume` has it. A thin wall bends it only by its bumps.
fn refraction_of(in: Varyings, surface: Surface, eye: vec3f) -> Refraction {
    // In metres. Beyond this distance, screen-space refraction has too little to go on.
    const MAX_DISTANCE = 2.0;
    let start = vec4f(in.position, 1) * view.view_from_world;
    let distance = min(length(world_position(in.at.xy, opaque_depth_near(in.at.xy)) - in.position), MAX_DISTANCE);
    let bending = 1 - 1 / material.ior;
    let is_volume = surface.thickness > 0;
    let thin_path = (bending * (surface.smooth_normal - surface.normal) - eye) * distance;
    let volume_path = refract(-eye, faceForward(surface.normal, -eye, surface.normal), 1 / material.ior) * surface.thickness * in.normal_scale;
    let end = vec4f(in.position + select(thin_path, volume_path, is_volume), 1) * view.view_from_world;
    let at = project(end);
    // An object in front of the surface must not show in the refraction.
    let is_behind = select(depth_under(in, at, surface) > 0, opaque_depth_near(at) > -start.z, is_volume);
    let background = vec4f(in.position - eye * distance, 1) * view.view_from_world;
    let mip = lobe_mip(2 * bending * surface.roughness * surface.roughness, distance, -background.z);
    // The index of refraction spreads by `(ior - 1) * dispersion / 40` to each side, and the offset grows as `bending`.
    return Refraction(select(vec2f(0), at - in.at.xy, is_behind), mip, material.dispersion / (40 * material.ior));
}
