// Swaps what the rays found in for the environment's share of each reflection.
//
// An invocation takes 2 x 2 pixels, which lie between the same four coarse rays.

import specula::environment::reflected_light;
import specula::finish::load_leading;
import specula::gloss::{kinship, plane_thickness, roughness_step, unpack_guide};
import specula::math::storable;
import specula::regions::{Request, coarse_from, reflectives, request};
import specula::response::{respond, split_sum};
import specula::surface::{Surface, depth_at, is_sky, position_at};
import specula::view::{center, on_screen, sight, view, view_position};

var color: texture_2d<f32>;
// What the rays found, with strides of 1 and 2. Either is missing if no roughness calls for it.
var fine: texture_2d<f32>;
var coarse: texture_2d<f32>;
var coarse_guide: texture_2d<u32>;
// The product of the decals. With none it is one texel of zeroes, and `MARKED` is off.
var marks: texture_2d<f32>;
var resolved: texture_storage_2d<rgba16float, write>;

override MARKED = false;

// The colour was rounded to half floats. Taking away a little more than was put in leaves nothing
// behind of a blinding sun that the ray found to be hidden.
const ROUNDING = 1.002;

// Four coarse rays. Each is a column of `found`, and a row of the others.
struct Corners {
    found: mat4x4f,
    any_found: bool,
    // In view space, with 1 for a ray, and its roughness.
    positions: mat4x4f,
    normals: mat4x4f,
}

@compute @workgroup_size(8, 32)
fn main(@builtin(global_invocation_id) quad: vec3u) {
    var corners = Corners();
    if coarse_from <= 1 {
        corners = corners_from(quad.xy);
    }
    var index = 0u;
    loop {
        let pixel = 2 * quad.xy + vec2u(index & 1, index >> 1);
        if on_screen(pixel) {
            textureStore(resolved, pixel, vec4f(storable(resolve(pixel, corners)), 1));
        }
        continuing {
            index++;
            break if index == 4;
        }
    }
}

fn resolve(pixel: vec2u, corners: Corners) -> vec3f {
    var radiance = textureLoad(color, pixel, 0).rgb;
    var rays = vec4f(0);
    if coarse_from > 0 {
        rays = textureLoad(fine, pixel, 0);
    }
    if (rays.a > 0 || corners.any_found) && !is_sky(pixel) {
        let surface = load_leading(pixel);
        let wish = request(pixel, surface);
        if wish.stride == 2 {
            rays = between(corners, pixel, surface, wish);
        }
        if rays.a > 0 {
            radiance = swap(pixel, surface, wish, radiance, rays);
        }
    }
    return radiance;
}

fn corners_from(quad: vec2u) -> Corners {
    let both = min(vec4u(quad, quad + 1), (vec2u(view.size).xyxy - 1) / 2);
    var corners = Corners();
    corners.found = mat4x4f(
        textureLoad(coarse, both.xy, 0),
        textureLoad(coarse, both.zy, 0),
        textureLoad(coarse, both.xw, 0),
        textureLoad(coarse, both.zw, 0),
    );
    corners.any_found = (corners.found * vec4f(1)).a > 0;
    if corners.any_found {
        let each = array(corner(both.xy), corner(both.zy), corner(both.xw), corner(both.zw));
        corners.positions = transpose(mat4x4f(each[0][0], each[1][0], each[2][0], each[3][0]));
        corners.normals = transpose(mat4x4f(each[0][1], each[1][1], each[2][1], each[3][1]));
    }
    return corners;
}

fn corner(texel: vec2u) -> mat2x4f {
    let guide = unpack_guide(textureLoad(coarse_guide, texel, 0).xy);
    return mat2x4f(vec4f(view_position(center(2 * texel), guide.depth), sign(guide.weight)), vec4f(guide.normal, f32(guide.roughness)));
}

// Bilinear, among the corners that are of the pixel's own surface.
fn between(corners: Corners, pixel: vec2u, surface: Surface, wish: Request) -> vec4f {
    let position = view_position(center(pixel), depth_at(pixel));
    let normal = vec4f(surface.smooth_normal, 0) * view.view_from_world;
    let offsets = mat3x4f(corners.positions[0] - position.x, corners.positions[1] - position.y, corners.positions[2] - position.z);
    let apart = corners.normals[3] - f32(roughness_step(wish.roughness));
    let kin = kinship(offsets, offsets * normal, vec4f(plane_thickness(-position.z)), corners.normals * vec4f(normal, 0), apart);
    // At an edge the farther corners stand in for the nearer.
    let odd = 0.5 * vec2f(pixel & vec2u(1));
    let weights = kin * corners.positions[3] * (vec2f(1 - odd.x, odd.x).xyxy * vec2f(1 - odd.y, odd.y).xxyy + 1e-3);
    return corners.found * weights / max(dot(weights, vec4f(1)), 1e-9);
}

fn swap(pixel: vec2u, surface: Surface, wish: Request, radiance: vec3f, rays: vec4f) -> vec3f {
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
