// The light that reaches a surface straight from its sources.

import specula::punctual_shadows::{PUNCTUAL_SHADOWS, lamplit};
import specula::light_clusters::{PUNCTUAL_LIGHTS, LampWalk, is_over, lamps, lamps_at, next_lamp};
import specula::response::{Response, respond_to, respond_to_ball};
import specula::sun::{SUN, sun, sunlit};
import specula::surface::Surface;
import specula::view::{divisor, view};

// No lamp is brighter than it is from this near, in metres.
const LEAST_DISTANCE = 0.01;

// The radiance toward the eye, from any point in the view.
fn direct_light(position: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    var radiance = vec3f(0);
    if SUN {
        radiance = sun.illuminance * respond_to(sun.toward, surface, response, eye);
        if any(radiance > vec3f(0)) {
            radiance *= sunlit(position, surface.smooth_normal);
        }
    }
    if PUNCTUAL_LIGHTS {
        radiance += lamp_light(position, surface, response, eye);
    }
    return radiance;
}

// The part of that which is from point and spot lights.
fn lamp_light(position: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    let depth = -(vec4f(position, 1) * view.view_from_world).z;
    var radiance = vec3f(0);
    var walk = lamps_at(position);
    // The inner loop runs on to a lamp with a shadow, so that the others never wait for a lookup.
    loop {
        var unshadowed = vec3f(0);
        var shadow = 0u;
        var more = false;
        loop {
            radiance += unshadowed;
            unshadowed = vec3f(0);
            more = next_lamp(&walk);
            if more {
                unshadowed = light_of_lamp(walk, depth, surface, response, eye);
                shadow = lamps[walk.lamp].shadow * u32(PUNCTUAL_SHADOWS);
            }
            more = more && !is_over(walk);
            continuing {
                break if !more || shadow > 0;
            }
        }
        radiance += unshadowed * lamplit(shadow, -walk.toward * walk.distance, surface.smooth_normal);
        continuing {
            break if !more;
        }
    }
    return radiance;
}

fn light_of_lamp(walk: LampWalk, depth: f32, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    let radius = lamps[walk.lamp].radius;
    let distance = max(walk.distance, max(radius, LEAST_DISTANCE));
    // A lamp's image in a mirror is at least a pixel in radius, so that it cannot fall between pixels.
    let spread = saturate(max(radius, view.lens.x * divisor(depth + distance)) / distance);
    var dimmed = response;
    dimmed.compensation *= lamps[walk.lamp].highlight;
    let illuminance = lamps[walk.lamp].intensity * view.pre_exposure * walk.share / (distance * distance);
    return illuminance * respond_to_ball(walk.toward, spread, surface, dimmed, eye);
}
