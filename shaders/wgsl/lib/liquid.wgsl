// What water and wet films do to a surface.

import specula::material::material;
import specula::math::{PI, frame_around, ramp};
import specula::noise::bump_noise;
import specula::surface::Surface;
import specula::view::view;

// A surface's own axes, and a point's place along them in the user's world.
struct Chart {
    axes: mat3x3f,
    at: vec2f,
    // In metres.
    pixel: f32,
}

fn chart_at(position: vec3f, normal: vec3f) -> Chart {
    let axes = frame_around(normal, vec3f(1, 0, 0));
    // Along the nearest axis of the world, since axes that turn with the normal would magnify the origin's kilometres.
    let world = position + view.origin;
    let upright = select(world.zy, world.xy * vec2f(1, sign(normal.z)), abs(normal.z) > abs(normal.x));
    let at = select(upright, world.xz * vec2f(1, -sign(normal.y)), abs(normal.y) > 0.6);
    return Chart(axes, at, sqrt(length(dpdx(position)) * length(dpdy(position))) + 0.25 * length(fwidth(position)));
}

fn tilted(normal: vec3f, chart: Chart, slope: vec2f) -> vec3f {
    return normalize(normal - chart.axes * vec3f(slope, 0));
}

// How much of a detail of this size the pixels can show.
fn resolved_share(chart: Chart, size: f32) -> f32 {
    return 1 - ramp(0.15 * size, 0.5 * size, chart.pixel);
}

// Each wave is shorter than the last, as steep, and turned by the golden angle, so they never line up.
fn with_waves(calm: Surface, chart: Chart) -> Surface {
    const WAVES = 9;
    const GRAVITY = 9.81;
    let steepness = PI * material.wave_height / material.wave_length;
    let wander = bump_noise(chart.at / (3 * material.wave_length));
    var slope = vec2f(0);
    var unresolved = 0.0;
    for (var wave = 0; wave < WAVES; wave++) {
        let size = material.wave_length * exp2(-0.37 * f32(wave));
        let number = 2 * PI / size;
        let heading = vec2f(cos(2.4 * f32(wave) + 0.5), sin(2.4 * f32(wave) + 0.5));
        let cycles = fract(sqrt(GRAVITY * number) * material.speed * view.time / (2 * PI));
        let phase = number * dot(heading, chart.at) - 2 * PI * cycles + 3 * (wander.x + dot(wander.zy, heading));
        let shown = resolved_share(chart, size);
        slope += heading * cos(phase) * shown;
        unresolved += 0.5 * (1 - shown * shown);
    }
    var surface = calm;
    surface.normal = tilted(calm.normal, chart, slope * steepness / 2);
    // Waves too small to see blur the image instead: alpha squared is their mean squared slope.
    let alpha = calm.roughness * calm.roughness;
    surface.roughness = sqrt(sqrt(saturate(alpha * alpha + unresolved * steepness * steepness / 4)));
    return surface;
}

fn with_bumps(even: Surface, chart: Chart) -> Surface {
    let at = chart.at * material.bumps;
    let slope = bump_noise(at).yz + 0.5 * bump_noise(2.3 * at.yx + 7).zy;
    var surface = even;
    surface.normal = tilted(even.normal, chart, slope * (0.4 * even.roughness * even.roughness * resolved_share(chart, 1 / material.bumps)));
    return surface;
}

// Light from a film's two sides interferes. For each primary it goes from 0 to 1, as the thickness
// swirls and the angle lengthens the path.
fn iridescence(chart: Chart, n_v: f32) -> vec3f {
    const WAVELENGTHS = vec3f(630, 540, 460);
    const INDEX = 1.45;
    let crawl = 0.03 * view.time;
    let swirl = bump_noise(1.3 * chart.at + crawl);
    let fine = bump_noise(5.1 * chart.at.yx + 1.2 * swirl.zy - crawl).x * resolved_share(chart, 0.2);
    let nanometres = 520 + 260 * bump_noise(1.7 * chart.at + 0.6 * swirl.yz - crawl).x + 60 * fine;
    let path = 2 * nanometres * sqrt(INDEX * INDEX - 1 + n_v * n_v);
    return 0.5 - 0.5 * cos(2 * PI * path / WAVELENGTHS) * resolved_share(chart, 0.5);
}
