// The light that reaches a surface straight from its sources.

import specula::lamp_shadows::lamplit;
import specula::lamps::{LAMPS, lamps, lamps_at, next_lamp};
import specula::response::{Response, respond_to, respond_to_ball};
import specula::sun::{sun, sunlit};
import specula::surface::Surface;
import specula::view::{divisor, view};

// No lamp is brighter than it is from this near, in metres.
const LEAST_DISTANCE = 0.01;

// The radiance toward the eye, from any point in the view.
fn direct_light(position: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    var radiance = sun.illuminance * respond_to(sun.toward, surface, response, eye);
    if any(radiance > vec3f(0)) {
        radiance *= sunlit(position, surface.smooth_normal);
    }
    if LAMPS {
        radiance += lamp_light(position, surface, response, eye);
    }
    return radiance;
}

// The part of that which is from point and spot lights.
fn lamp_light(position: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    let depth = -(vec4f(position, 1) * view.view_from_world).z;
    var radiance = vec3f(0);
    var walk = lamps_at(position);
    while next_lamp(&walk) {
        let radius = lamps[walk.lamp].radius;
        let distance = max(walk.distance, max(radius, LEAST_DISTANCE));
        // A lamp's image in a mirror is at least a pixel in radius, so that it cannot fall between pixels.
        let spread = saturate(max(radius, view.lens.x * divisor(depth + distance)) / distance);
        var dimmed = response;
        dimmed.compensation *= lamps[walk.lamp].highlight;
        let lit = lamplit(lamps[walk.lamp].shadow, -walk.toward * walk.distance, surface.smooth_normal);
        let illuminance = lamps[walk.lamp].intensity * walk.share * lit / (distance * distance);
        radiance += illuminance * respond_to_ball(walk.toward, spread, surface, dimmed, eye);
    }
    return radiance;
}
