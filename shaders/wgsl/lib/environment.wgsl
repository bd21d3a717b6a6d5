// The lowest rungs of the reflection ladder, which always have an answer.

import specula::surface::Surface;

struct Environment {
    above: vec3f,
    // 0 if the setting has turned environment reflections off.
    reflections: f32,
    below: vec3f,
}

var<uniform> environment: Environment;

// The sky through a lobe. At a spread of 1 this is the cosine-weighted mean, exactly.
fn sky(direction: vec3f, spread: f32) -> vec3f {
    const HORIZON = 0.05;
    let width = min(length(vec2f(spread, HORIZON)), 1);
    let height = direction.y / length(vec2f(direction.y, width * length(direction.xz)));
    return mix(environment.below, environment.above, 0.5 + 0.5 * height);
}

fn backdrop(direction: vec3f) -> vec3f {
    return sky(direction, 0);
}

// The mean radiance that a surface's diffuse part gathers.
fn ambient_light(position: vec3f, surface: Surface) -> vec3f {
    return sky(surface.normal, 1) * surface.occlusion;
}

// The mean radiance in a surface's specular lobe.
fn reflected_light(position: vec3f, surface: Surface, eye: vec3f) -> vec3f {
    let alpha = surface.roughness * surface.roughness;
    // A rough lobe leans from the mirror direction toward the normal.
    let direction = normalize(mix(reflect(-eye, surface.normal), surface.normal, alpha * 0.99));
    return sky(direction, 2 * alpha) * surface.occlusion * surface.environment_gain * environment.reflections;
}
