// Procedural liquids: sum-of-sines waves for water, and bumps and thin-film iridescence for wet films.

import specula::material::material;
import specula::math::{PI, ramp, tangent_frame};
import specula::noise::bump_noise;
import specula::surface::Surface;
import specula::view::view;

// A tangent frame, and a point's 2D position on the surface, anchored in the user's world.
struct SurfacePatch {
    axes: mat3x3f,
    at: vec2f,
    // The size of a pixel's footprint, in metres.
    pixel: f32,
}

fn surface_patch(position: vec3f, normal: vec3f) -> SurfacePatch {
    let axes = tangent_frame(normal, vec3f(1, 0, 0));
    // Project along the nearest world axis. Axes that turn with the normal would magnify a distant origin.
    let world = position + view.origin;
    let upright = select(world.zy, world.xy * vec2f(1, sign(normal.z)), abs(normal.z) > abs(normal.x));
    let at = select(upright, world.xz * vec2f(1, -sign(normal.y)), abs(normal.y) > 0.6);
    return SurfacePatch(axes, at, sqrt(length(dpdx(position)) * length(dpdy(position))) + 0.25 * length(fwidth(position)));
}

fn tilted(normal: vec3f, area: SurfacePatch, slope: vec2f) -> vec3f {
    return normalize(normal - area.axes * vec3f(slope, 0));
}

// Fades a detail of this size from 1 to 0 as it gets too small for the pixels.
fn detail_fade(area: SurfacePatch, size: f32) -> f32 {
    return 1 - ramp(0.15 * size, 0.5 * size, area.pixel);
}

// Each wave is shorter than the last, as steep, and turned by the golden angle, so they never line up.
fn with_waves(calm: Surface, area: SurfacePatch) -> Surface {
    const WAVES = 9;
    const GRAVITY = 9.81;
    let steepness = PI * material.wave_height / material.wave_length;
    let phase_noise = bump_noise(area.at / (3 * material.wave_length));
    var slope = vec2f(0);
    var unresolved = 0.0;
    for (var wave = 0; wave < WAVES; wave++) {
        let size = material.wave_length * exp2(-0.37 * f32(wave));
        let wavenumber = 2 * PI / size;
        let heading = vec2f(cos(2.4 * f32(wave) + 0.5), sin(2.4 * f32(wave) + 0.5));
        let cycles = fract(sqrt(GRAVITY * wavenumber) * material.speed * view.time / (2 * PI));
        let phase = wavenumber * dot(heading, area.at) - 2 * PI * cycles + 3 * (phase_noise.x + dot(phase_noise.zy, heading));
        let fade = detail_fade(area, size);
        slope += heading * cos(phase) * fade;
        unresolved += 0.5 * (1 - fade * fade);
    }
    var surface = calm;
    surface.normal = tilted(calm.normal, area, slope * steepness / 2);
    // Waves too small to see become roughness: alpha squared is their mean squared slope.
    let alpha = calm.roughness * calm.roughness;
    surface.roughness = sqrt(sqrt(saturate(alpha * alpha + unresolved * steepness * steepness / 4)));
    return surface;
}

fn with_bumps(flat: Surface, area: SurfacePatch) -> Surface {
    let at = area.at * material.bumps;
    let slope = bump_noise(at).yz + 0.5 * bump_noise(2.3 * at.yx + 7).zy;
    var surface = flat;
    surface.normal = tilted(flat.normal, area, slope * (0.4 * flat.roughness * flat.roughness * detail_fade(area, 1 / material.bumps)));
    return surface;
}

// Thin-film interference, from 0 to 1 for each primary. It varies with the film's swirling thickness and with the
// view angle.
fn iridescence(area: SurfacePatch, n_v: f32) -> vec3f {
    const WAVELENGTHS = vec3f(630, 540, 460);
    const INDEX = 1.45;
    let drift = 0.03 * view.time;
    let swirl = bump_noise(1.3 * area.at + drift);
    let fine = bump_noise(5.1 * area.at.yx + 1.2 * swirl.zy - drift).x * detail_fade(area, 0.2);
    let nanometres = 520 + 260 * bump_noise(1.7 * area.at + 0.6 * swirl.yz - drift).x + 60 * fine;
    let path = 2 * nanometres * sqrt(INDEX * INDEX - 1 + n_v * n_v);
    return 0.5 - 0.5 * cos(2 * PI * path / WAVELENGTHS) * detail_fade(area, 0.5);
}
