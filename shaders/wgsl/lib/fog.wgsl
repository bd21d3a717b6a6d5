// What the air does to light on its way.

import specula::environment_data::environment;
import specula::light_clusters::{PUNCTUAL_LIGHTS, is_over, lamps, lamps_at, take_lamp};
import specula::math::{PI, direction_or_zero};
import specula::view::{divisor, sight, view, world_position};

// A stretch of air.
struct Air {
    // The radiance that it adds.
    glow: vec3f,
    // The share that it lets through.
    transmittance: f32,
}

// The part of a ray that is in a lamp's range.
struct Chord {
    // In metres from where the ray passes nearest, which is `nearest` from its start and `aside` from the lamp.
    ends: vec2f,
    nearest: f32,
    aside: vec3f,
    gap: f32,
    range: f32,
}

// How far away the sky is, in metres. Its own depth cannot be squared.
const FOG_END = 1e9;

override FOG = false;
override LIGHT_SCATTERING = false;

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
    if LIGHT_SCATTERING && PUNCTUAL_LIGHTS {
        var walk = lamps_at(world_position(at, 1));
        // Those of the pixel's column and row, at any depth.
        walk.starts.z = walk.starts.y;
        loop {
            // Passing over the lamps whose range the ray misses is a loop of its own, and a cheap one.
            var chord = Chord();
            loop {
                if take_lamp(&walk) {
                    chord = chord_of(walk.lamp, start, heading, metres);
                }
                continuing {
                    break if chord.ends.x < chord.ends.y || is_over(walk);
                }
            }
            if chord.ends.x < chord.ends.y {
                air.glow += glow_along(chord, walk.lamp, start, heading);
            }
            continuing {
                break if is_over(walk);
            }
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

fn chord_of(lamp: u32, start: vec3f, heading: vec3f, metres: f32) -> Chord {
    let offset = lamps[lamp].position - start;
    let range = lamps[lamp].range;
    let nearest = dot(offset, heading);
    let aside = heading * nearest - offset;
    // A ray through a point would find no end of light.
    let core = max(lamps[lamp].radius, view.lens.x * divisor(max(nearest, 1)));
    let gap = sqrt(dot(aside, aside) + core * core);
    let half_chord = sqrt(max(range * range - gap * gap, 0));
    return Chord(clamp(vec2f(0, metres) - nearest, vec2f(-half_chord), vec2f(half_chord)), nearest, aside, gap, range);
}

// A lamp's light that the fog turns back along a ray, scattering evenly and once. Measured by the
// angle at the lamp, from where the ray passes nearest, the inverse square is a constant.
fn glow_along(chord: Chord, lamp: u32, start: vec3f, heading: vec3f) -> vec3f {
    // The cone's term is a sinusoid of the angle, and above 0 on one arc.
    let whole = lamps[lamp].cone;
    let cone = vec2f(dot(whole.xyz, direction_or_zero(chord.aside)), dot(whole.xyz, heading));
    let axis = atan2(cone.y, cone.x + 1e-9);
    let arc = acos(clamp(-whole.w / max(length(cone), 1e-9), -1, 1));
    let angles = clamp(atan(chord.ends / chord.gap), vec2f(axis - arc), vec2f(axis + arc));

    // Four samples, at one and at three eighths of the span from its middle.
    let span = angles.y - angles.x;
    let middle = vec2f(cos(angles.x + 0.5 * span), sin(angles.x + 0.5 * span));
    let eighth = sin(span / 8);
    let sines = vec2f(eighth, eighth * (3 - 4 * eighth * eighth)).xxyy * vec4f(1, -1, 1, -1);
    let cosines = sqrt(1 - sines * sines);
    let samples = mat2x4f(middle.x * cosines - middle.y * sines, middle.y * cosines + middle.x * sines);
    let far = chord.gap / (chord.range * samples[0]);
    let in_cone = saturate(samples * cone + whole.w);
    let share = dot(saturate(1 - far * far * far * far), in_cone * in_cone) / 4;

    let metres = max(chord.nearest + chord.gap * middle.y / middle.x, 0);
    let density = fog_density(start.y + heading.y * metres) * air_along(start, heading, metres).transmittance;
    return lamps[lamp].intensity * view.pre_exposure * select(0, environment.fog.light_scattering * density * share * span / (4 * PI * chord.gap), span > 0);
}
