// Procedural liquids: sum-of-sines waves for water, and bumps and thin-film iridescence for wet films.

import specula::material::material;
import specula::math::{PI, ramp, tangent_frame};
import specula::noise::bump_noise;
import specula::surface::Surface;
import specula::view::view;

// A tangent frame, and a planar mapping of the absolute world position, so that patterns do not follow the camera.
struct PlanarMapping {
    tangents: mat3x3f,
    // In metres.
    uv: vec2f,
    // The size of a pixel on the surface, in metres.
    footprint: f32,
}

fn planar_mapping(position: vec3f, normal: vec3f) -> PlanarMapping {
    let tangents = tangent_frame(normal, vec3f(1, 0, 0));
    // Project along the nearest world axis. With the tangents, a small change of normal would shift the coordinates in
    // proportion to the distance from the world's origin.
    let world = position + view.origin;
    let side_uv = select(world.zy, world.xy * vec2f(1, sign(normal.z)), abs(normal.z) > abs(normal.x));
    let uv = select(side_uv, world.xz * vec2f(1, -sign(normal.y)), abs(normal.y) > 0.6);
    return PlanarMapping(tangents, uv, sqrt(length(dpdx(position)) * length(dpdy(position))) + 0.25 * length(fwidth(position)));
}

fn perturbed_normal(normal: vec3f, mapping: PlanarMapping, slope: vec2f) -> vec3f {
    return normalize(normal - mapping.tangents * vec3f(slope, 0));
}

// Anti-aliasing: fades a detail from 1 to 0 as it gets too small for the pixels.
fn detail_fade(mapping: PlanarMapping, feature_size: f32) -> f32 {
    return 1 - ramp(0.15 * feature_size, 0.5 * feature_size, mapping.footprint);
}

// Each wave is shorter than the last, as steep, and turned by the golden angle, so they never line up.
fn with_waves(base: Surface, mapping: PlanarMapping) -> Surface {
    const WAVES = 9;
    const GRAVITY = 9.81;
    let steepness = PI * material.wave_height / material.wave_length;
    let phase_noise = bump_noise(mapping.uv / (3 * material.wave_length));
    var slope = vec2f(0);
    var unresolved = 0.0;
    for (var wave = 0; wave < WAVES; wave++) {
        let wavelength = material.wave_length * exp2(-0.37 * f32(wave));
        let wavenumber = 2 * PI / wavelength;
        let direction = vec2f(cos(2.4 * f32(wave) + 0.5), sin(2.4 * f32(wave) + 0.5));
        let cycles = fract(sqrt(GRAVITY * wavenumber) * material.speed * view.time / (2 * PI));
        let phase = wavenumber * dot(direction, mapping.uv) - 2 * PI * cycles + 3 * (phase_noise.x + dot(phase_noise.zy, direction));
        let fade = detail_fade(mapping, wavelength);
        slope += direction * cos(phase) * fade;
        unresolved += 0.5 * (1 - fade * fade);
    }
    var surface = base;
    surface.normal = perturbed_normal(base.normal, mapping, slope * steepness / 2);
    // Waves too small to see become roughness: alpha squared is their mean squared slope.
    let alpha = base.roughness * base.roughness;
    surface.roughness = sqrt(sqrt(saturate(alpha * alpha + unresolved * steepness * steepness / 4)));
    return surface;
}

fn with_bumps(base: Surface, mapping: PlanarMapping) -> Surface {
    let uv = mapping.uv * material.bumps;
    let slope = bump_noise(uv).yz + 0.5 * bump_noise(2.3 * uv.yx + 7).zy;
    var surface = base;
    surface.normal = perturbed_normal(base.normal, mapping, slope * (0.4 * base.roughness * base.roughness * detail_fade(mapping, 1 / material.bumps)));
    return surface;
}

// Thin-film interference, from 0 to 1 for each primary. It varies with the film's swirling thickness and with the
// view angle.
fn iridescence(mapping: PlanarMapping, n_v: f32) -> vec3f {
    const WAVELENGTHS_NM = vec3f(630, 540, 460);
    const FILM_IOR = 1.45;
    let drift = 0.03 * view.time;
    let swirl = bump_noise(1.3 * mapping.uv + drift);
    let fine = bump_noise(5.1 * mapping.uv.yx + 1.2 * swirl.zy - drift).x * detail_fade(mapping, 0.2);
    let thickness_nm = 520 + 260 * bump_noise(1.7 * mapping.uv + 0.6 * swirl.yz - drift).x + 60 * fine;
    let path_difference = 2 * thickness_nm * sqrt(FILM_IOR * FILM_IOR - 1 + n_v * n_v);
    return 0.5 - 0.5 * cos(2 * PI * path_difference / WAVELENGTHS_NM) * detail_fade(mapping, 0.5);
}
