// What the air does to light on its way.

import specula::environment::environment;
import specula::lamps::{LAMPS, Lamp, lamps, lamps_at, next_word};
import specula::math::{PI, direction_or_zero};
import specula::view::{divisor, sight, view, world_position};

struct Fog {
    color: vec3f,
    density: f32,
    // Relative to the frame's origin.
    height: f32,
    falloff: f32,
    lamp_glow: f32,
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
override LAMP_GLOW = false;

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
    let metres = clamp(dot(position - start, heading), 0, FOG_END);
    var air = air_along(start, heading, metres);
    if LAMP_GLOW && LAMPS {
        var walk = lamps_at(world_position(at, 1));
        // Those of the pixel's column and row, at any depth.
        walk.starts.z = walk.starts.y;
        while next_word(&walk) {
            air.glow += glow_of_lamp(lamps[32 * walk.word + firstTrailingBit(walk.bits)], start, heading, metres);
            walk.bits &= walk.bits - 1;
        }
    }
    return air;
}

// Without the glow of lamps. The density falls from the lower end as exp(-x), whose mean up to `thinning` is exact.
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

// A lamp's light that the fog turns back along a ray, scattering evenly and once. Measured by the
// angle at the lamp, from where the ray passes nearest, the inverse square is a constant.
fn glow_of_lamp(lamp: Lamp, start: vec3f, heading: vec3f, metres: f32) -> vec3f {
    const SAMPLES = 4;
    let nearest = dot(lamp.position - start, heading);
    let aside = start + heading * nearest - lamp.position;
    // A ray through a point would find no end of light.
    let core = max(lamp.radius, view.lens.x * divisor(max(nearest, 1)));
    let gap = sqrt(dot(aside, aside) + core * core);
    let half_chord = sqrt(max(lamp.range * lamp.range - gap * gap, 0));
    var angles = atan(clamp(vec2f(0, metres) - nearest, vec2f(-half_chord), vec2f(half_chord)) / gap);

    // The cone's term is a sinusoid of the angle, and above 0 on one arc.
    let cone = vec2f(dot(lamp.cone.xyz, direction_or_zero(aside)), dot(lamp.cone.xyz, heading));
    let axis = atan2(cone.y, cone.x + 1e-9);
    let arc = acos(clamp(-lamp.cone.w / max(length(cone), 1e-9), -1, 1));
    angles = clamp(angles, vec2f(axis - arc), vec2f(axis + arc));
    if angles.y <= angles.x {
        return vec3f(0);
    }
    let samples = mix(vec4f(angles.x), vec4f(angles.y), (vec4f(0, 1, 2, 3) + 0.5) / SAMPLES);
    let far = gap / (lamp.range * cos(samples));
    let in_cone = saturate(cone.x * cos(samples) + cone.y * sin(samples) + lamp.cone.w);
    let share = dot(saturate(1 - far * far * far * far), in_cone * in_cone) / SAMPLES;

    let middle = max(nearest + gap * tan(0.5 * (angles.x + angles.y)), 0);
    let density = fog_density(start.y + heading.y * middle) * air_along(start, heading, middle).transmittance;
    return lamp.intensity * (environment.fog.lamp_glow * density * share * (angles.y - angles.x) / (4 * PI * gap));
}
