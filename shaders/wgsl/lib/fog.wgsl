// Exponential height fog, integrated analytically, with single scattering from punctual lights.

import specula::environment_data::environment;
import specula::light_clusters::{PUNCTUAL_LIGHTS, is_done, lamps, lights_at, next_in_cluster};
import specula::math::{PI, direction_or_zero};
import specula::view::{clip_w, sight, view, world_position};

// The effect of the fog along a segment of a ray.
struct FogSegment {
    // The in-scattered radiance.
    inscatter: vec3f,
    transmittance: f32,
}

// The part of a ray that lies within a light's range.
struct Chord {
    // The chord's start and end, in metres from the ray's closest approach to the light.
    ends: vec2f,
    // The distance along the ray to that point, the offset to it from the light, and that offset's padded length.
    closest_distance: f32,
    closest_offset: vec3f,
    separation: f32,
    range: f32,
}

// The distance that stands in for the sky's, in metres. `SKY_DEPTH` would overflow when squared.
const FOG_END = 1e9;

override FOG = false;
override LIGHT_SCATTERING = false;

// Applies fog to the radiance behind it.
fn seen_through(segment: FogSegment, radiance: vec3f) -> vec3f {
    return radiance * segment.transmittance + segment.inscatter;
}

// The fog between the eye and a point that the pixel `at` shows. In a mirror's view the segment starts at the mirror,
// since the parent view fogs the part before it.
fn air_to(at: vec2f, position: vec3f) -> FogSegment {
    if !FOG {
        return FogSegment(vec3f(0), 1);
    }
    let eye = world_position(at, 0);
    let direction = sight(at);
    let to_mirror = -dot(view.mirror_plane, vec4f(eye, 1)) / max(dot(view.mirror_plane.xyz, direction), 1e-9);
    let start = eye + direction * max(to_mirror, 0);
    let ray_length = clamp(dot(position - start, direction), 0, FOG_END);
    var segment = height_fog(start, direction, ray_length);
    if LIGHT_SCATTERING && PUNCTUAL_LIGHTS {
        var lights = lights_at(world_position(at, 1));
        // Use the lights of the pixel's column and row, at any depth.
        lights.starts.z = lights.starts.y;
        loop {
            // A cheap inner loop skips the lights whose range the ray misses.
            var chord = Chord();
            loop {
                if next_in_cluster(&lights) {
                    chord = light_chord(lights.index, start, direction, ray_length);
                }
                continuing {
                    break if chord.ends.x < chord.ends.y || is_done(lights);
                }
            }
            if chord.ends.x < chord.ends.y {
                segment.inscatter += light_inscatter(chord, lights.index, start, direction);
            }
            continuing {
                break if is_done(lights);
            }
        }
    }
    return segment;
}

// Height fog alone, with no punctual lights. The density falls from the lower end as exp(-x), whose mean up to
// `decay` is exact.
fn height_fog(start: vec3f, direction: vec3f, ray_length: f32) -> FogSegment {
    if !FOG {
        return FogSegment(vec3f(0), 1);
    }
    let rise = direction.y * ray_length;
    let decay = environment.fog.falloff * abs(rise);
    let mean = select((1 - exp(-decay)) / decay, 1 - 0.5 * decay, decay < 0.01);
    let transmittance = exp(-fog_density(start.y + min(rise, 0)) * mean * ray_length);
    return FogSegment(environment.fog.color * (1 - transmittance), transmittance);
}

fn fog_density(y: f32) -> f32 {
    return environment.fog.density * exp(min(environment.fog.falloff * (environment.fog.height - y), 40));
}

fn light_chord(light: u32, start: vec3f, direction: vec3f, ray_length: f32) -> Chord {
    let offset = lamps[light].position - start;
    let range = lamps[light].range;
    let closest_distance = dot(offset, direction);
    let closest_offset = direction * closest_distance - offset;
    // The light gets a minimum size, since a ray through a point light would gather infinite radiance.
    let min_radius = max(lamps[light].radius, view.lens.x * clip_w(max(closest_distance, min(0.1 * range, 1))));
    let separation = sqrt(dot(closest_offset, closest_offset) + min_radius * min_radius);
    let half_chord = sqrt(max(range * range - separation * separation, 0));
    return Chord(clamp(vec2f(0, ray_length) - closest_distance, vec2f(-half_chord), vec2f(half_chord)), closest_distance, closest_offset, separation, range);
}

// Isotropic single scattering of a light along a ray, by equiangular sampling: over the angle at the light, the
// inverse square is a constant.
fn light_inscatter(chord: Chord, light: u32, start: vec3f, direction: vec3f) -> vec3f {
    // The cone's term is a sinusoid of the angle, and above 0 on one arc.
    let cone_plane = lamps[light].cone;
    let cone = vec2f(dot(cone_plane.xyz, direction_or_zero(chord.closest_offset)), dot(cone_plane.xyz, direction));
    let axis = atan2(cone.y, cone.x + 1e-9);
    let arc = acos(clamp(-cone_plane.w / max(length(cone), 1e-9), -1, 1));
    let angles = clamp(atan(chord.ends / chord.separation), vec2f(axis - arc), vec2f(axis + arc));

    // Four samples, at one and at three eighths of the span from its middle.
    let span = angles.y - angles.x;
    let middle = vec2f(cos(angles.x + 0.5 * span), sin(angles.x + 0.5 * span));
    let eighth = sin(span / 8);
    let sines = vec2f(eighth, eighth * (3 - 4 * eighth * eighth)).xxyy * vec4f(1, -1, 1, -1);
    let cosines = sqrt(1 - sines * sines);
    let samples = mat2x4f(middle.x * cosines - middle.y * sines, middle.y * cosines + middle.x * sines);
    let range_fraction = chord.separation / (chord.range * samples[0]);
    let in_cone = saturate(samples * cone + cone_plane.w);
    let attenuation = dot(saturate(1 - range_fraction * range_fraction * range_fraction * range_fraction), in_cone * in_cone) / 4;

    let middle_distance = max(chord.closest_distance + chord.separation * middle.y / middle.x, 0);
    let density = fog_density(start.y + direction.y * middle_distance) * height_fog(start, direction, middle_distance).transmittance;
    return lamps[light].intensity * view.pre_exposure * select(0, environment.fog.light_scattering * density * attenuation * span / (4 * PI * chord.separation), span > 0);
}
