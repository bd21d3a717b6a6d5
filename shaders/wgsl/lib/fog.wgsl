// What the air does to light on its way.

import specula::environment::environment;
import specula::view::{sight, view, world_position};

struct Fog {
    color: vec3f,
    density: f32,
    // Relative to the frame's origin.
    height: f32,
    falloff: f32,
}

// A stretch of air.
struct Air {
    // The radiance that it adds.
    glow: vec3f,
    // The share that it lets through.
    transmittance: f32,
}

// How far away the sky is, in metres. Its own depth cannot be squared.
const FOG_END = 1e9;

override FOG = false;

fn seen_through(air: Air, radiance: vec3f) -> vec3f {
    return radiance * air.transmittance + air.glow;
}

// The air in front of a point that the pixel `at` shows. A mirror's view has it only from the
// mirror on, since the view that sees the mirror fogs the rest.
fn air_to(at: vec2f, position: vec3f) -> Air {
    if !FOG {
        return Air(vec3f(0), 1);
    }
    let eye = world_position(at, 0);
    let heading = sight(at);
    let to_mirror = -dot(view.mirror_plane, vec4f(eye, 1)) / max(dot(view.mirror_plane.xyz, heading), 1e-9);
    let start = eye + heading * max(to_mirror, 0);
    return air_along(start, heading, clamp(dot(position - start, heading), 0, FOG_END));
}

// The density falls from the lower end as exp(-x), whose mean up to `thinning` is exact.
fn air_along(start: vec3f, heading: vec3f, metres: f32) -> Air {
    if !FOG {
        return Air(vec3f(0), 1);
    }
    let rise = heading.y * metres;
    let thinning = environment.fog.falloff * abs(rise);
    let mean = select((1 - exp(-thinning)) / thinning, 1 - 0.5 * thinning, thinning < 0.01);
    let transmittance = exp(-fog_density(start.y + min(rise, 0)) * mean * metres);
    return Air(environment.fog.color * (1 - transmittance), transmittance);
}

fn fog_density(y: f32) -> f32 {
    return environment.fog.density * exp(min(environment.fog.falloff * (environment.fog.height - y), 40));
}
