// Deferred toon shading: flat bands of sunlight over a blue shade, and a hard highlight.

import specula::environment::backdrop;
import specula::math::PI;
import specula::sun::{sun, sunlit};
import specula::surface::{is_sky, load_surface, position_at};
import specula::view::sight;

const SHADE = vec3f(0.2, 0.24, 0.42);

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(at.xy);
    if is_sky(pixel) {
        return vec4f(backdrop(sight(at.xy)), 1);
    }
    let surface = load_surface(pixel);
    let in_sun = step(0.5, sunlit(position_at(pixel), surface.smooth_normal));
    let facing = dot(surface.normal, sun.toward);
    let band = 0.5 * step(0.1, facing) + 0.5 * step(0.5, facing);
    let glint = step(0.99, dot(surface.normal, normalize(sun.toward - sight(at.xy)))) * step(surface.roughness, 0.5);
    let shaded = surface.color * SHADE + (surface.color * band + glint) * in_sun * sun.illuminance / PI;
    return vec4f(surface.emissive + shaded * f32(surface.lit), 1);
}
