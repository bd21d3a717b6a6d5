// The light that reaches a surface straight from its sources.

import specula::response::{Response, respond_to};
import specula::sun::{sun, sunlit};
import specula::surface::Surface;

// The radiance toward the eye, from any point in the view.
fn direct_light(position: vec3f, surface: Surface, response: Response, eye: vec3f) -> vec3f {
    var radiance = sun.illuminance * respond_to(sun.toward, surface, response, eye);
    if any(radiance > vec3f(0)) {
        radiance *= sunlit(position, surface.smooth_normal);
    }
    return radiance;
}
