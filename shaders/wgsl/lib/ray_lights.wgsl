// Direct light at a ray's hit, with one shadow ray for all suns and one for all punctual lights.

import specula::light_clusters::{Light, light_attenuation};
import specula::random::random;
import specula::rays::trace_shadow;
import specula::response::{Response, respond_to};
import specula::sun::{SUN, sun};
import specula::surface::Surface;
import specula::view::view;

// All the world's punctual lights, in absolute coordinates. `shadow` is not 0 for one that casts shadows.
var<storage> ray_lights: array<Light>;

override RAY_LIGHTS = false;

// With more lights than this, each hit takes a random subset.
const MAX_CANDIDATES = 32u;

// Weighted reservoir sampling: the sum of some lights' unshadowed radiance, and the shadow ray to one of them, chosen by
// its share. The sum times that ray's visibility is free of noise where no light is shadowed.
struct LightReservoir {
    radiance: vec3f,
    toward: vec3f,
    // 0 for a light that casts no shadow.
    reach: f32,
}

fn offer(reservoir: LightReservoir, light: LightReservoir) -> LightReservoir {
    let radiance = reservoir.radiance + light.radiance;
    let is_chosen = random() * dot(radiance, vec3f(1)) < dot(light.radiance, vec3f(1));
    return LightReservoir(radiance, select(reservoir.toward, light.toward, is_chosen), select(reservoir.reach, light.reach, is_chosen));
}

fn sample_direct_light(position: vec3f, face_normal: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    var suns = LightReservoir(vec3f(0), face_normal, 0);
    var lamps = suns;
    if SUN {
        for (var index = 0u; index < sun.count; index++) {
            let light = sun.lights[index];
            let radiance = light.illuminance * respond_to(light.toward, surface, response, eye) * step(0, dot(light.toward, face_normal));
            suns = offer(suns, LightReservoir(radiance, light.toward, select(0, 1e20, light.scales.x > 0)));
        }
    }
    if RAY_LIGHTS {
        let count = arrayLength(&ray_lights);
        let stride = (count + MAX_CANDIDATES - 1) / MAX_CANDIDATES;
        for (var index = u32(random() * f32(stride)); index < count; index += stride) {
            let light = ray_lights[index];
            let offset = light.position - view.origin - position;
            let distance = max(length(offset), 1e-9);
            let toward = offset / distance;
            let illuminance = light.intensity * view.pre_exposure * light_attenuation(light, toward, distance) / pow(max(distance, light.radius), 2);
            let radiance = illuminance * respond_to(toward, surface, response, eye) * step(0, dot(toward, face_normal));
            lamps = offer(lamps, LightReservoir(radiance * f32(stride), toward, max(distance - light.radius, 0) * f32(light.shadow != 0)));
        }
    }
    // A loop, so that the shader has the BVH's traversal only once.
    var radiance = vec3f(0);
    if SUN || RAY_LIGHTS {
        var lights = suns;
        loop {
            radiance += lights.radiance * trace_shadow(position, lights.toward, lights.reach);
            lights = lamps;
            lamps.radiance = vec3f(0);
            continuing {
                break if !any(lights.radiance > vec3f(0));
            }
        }
    }
    return radiance;
}
