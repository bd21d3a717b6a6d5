// Swaps what the rays found in for the environment's share of each reflection.

import specula::environment::reflected_light;
import specula::finish::load_leading;
import specula::math::storable;
import specula::regions::{reflectives, request};
import specula::response::{respond, split_sum};
import specula::surface::position_at;
import specula::view::{center, on_screen, sight};

var color: texture_2d<f32>;
var found: texture_2d<f32>;
// The product of the decals. With none it is one texel of zeroes, and `MARKED` is off.
var marks: texture_2d<f32>;
var resolved: texture_storage_2d<rgba16float, write>;

override MARKED = false;

// The colour was rounded to half floats. Taking away a little more than was put in leaves nothing
// behind of a blinding sun that the ray found to be hidden.
const ROUNDING = 1.002;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if !on_screen(id.xy) {
        return;
    }
    var radiance = textureLoad(color, id.xy, 0).rgb;
    let rays = textureLoad(found, id.xy, 0);
    if rays.a > 0 {
        radiance = swap(id.xy, radiance, rays);
    }
    textureStore(resolved, id.xy, vec4f(storable(radiance), 1));
}

fn swap(pixel: vec2u, radiance: vec3f, rays: vec4f) -> vec3f {
    let surface = load_leading(pixel);
    let wish = request(pixel, surface);
    let eye = -sight(center(pixel));
    var mark = vec3f(1);
    if MARKED {
        mark = textureLoad(marks, pixel, 0).rgb;
    }
    var weight = select(vec3f(0), respond(surface, eye).specular, surface.lit) * mark;
    let own = max(radiance - weight * reflected_light(position_at(pixel), surface, eye) * ROUNDING, vec3f(0));
    var kept = 1.0;
    if wish.region > 0 {
        let box = reflectives[wish.region - 1];
        let sum = split_sum(dot(surface.normal, eye), box.roughness);
        let strength = select(box.strength, box.strength * sum.x + sum.y, box.fresnel != 0);
        weight = strength * box.tint * mark;
        kept = 1 - strength;
    }
    return mix(radiance, own * kept, rays.a * wish.share) + weight * rays.rgb * wish.share;
}
