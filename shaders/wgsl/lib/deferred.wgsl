// Deferred shading of one G-buffer pixel.

import specula::environment::backdrop;
import specula::finish::load_finished;
import specula::mirrors::mirrored_at;
import specula::response::respond;
import specula::shading::{Shading, shade};
import specula::surface::{is_sky, position_at};
import specula::view::{center, sight};

var traced_light: texture_2d<f32>;

override TRACED_LIGHT = false;

fn shade_pixel(pixel: vec2u) -> Shading {
    let eye = -sight(center(pixel));
    var shading = Shading();
    if is_sky(pixel) {
        shading.rest = backdrop(-eye);
    } else {
        var surface = load_finished(pixel);
        if TRACED_LIGHT {
            surface.traced_light = textureLoad(traced_light, pixel, 0);
        }
        shading.rest = surface.emissive;
        if surface.lit {
            shading = shade(position_at(pixel), surface, respond(surface, eye), eye, mirrored_at(pixel));
        }
    }
    return shading;
}
