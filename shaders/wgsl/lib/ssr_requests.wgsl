// Which pixels trace the screen, and how: by a reflective box, or else by their material.

import specula::box::{box_backward, facing};
import specula::mirrors::mirrored_at;
import specula::response::mean_head_on;
import specula::surface::Surface;
import specula::ssr::traced_share;
import specula::view::view;

struct Reflective {
    pose: mat3x4f,
    tint: vec3f,
    strength: f32,
    reach: f32,
    thickness: f32,
    steps: u32,
    facing_cos: f32,
    fresnel: u32,
    roughness: f32,
}

var<storage> reflectives: array<Reflective>;
// 1 + the number of each pixel's box, or 0.
var regions: texture_2d<u32>;

override REGIONS = false;

struct RayRequest {
    // The weight of the ray's hit; 0 for no ray.
    share: f32,
    roughness: f32,
    head_on: f32,
    reach: f32,
    thickness: f32,
    steps: u32,
    region: u32,
}

fn ray_request(pixel: vec2u, surface: Surface) -> RayRequest {
    var region = 0u;
    if REGIONS {
        region = textureLoad(regions, pixel, 0).r;
    }
    let screen_space = view.screen_space;
    var request: RayRequest;
    if region > 0 {
        let box = reflectives[region - 1];
        let share = facing(surface.normal, box_backward(box.pose), box.facing_cos);
        let head_on = select(1, box.strength, box.fresnel != 0);
        request = RayRequest(share, box.roughness, head_on, box.reach, box.thickness, box.steps, region);
    } else if surface.lit && surface.reflectivity > 0 {
        let share = traced_share(surface.roughness);
        let head_on = mean_head_on(surface);
        request = RayRequest(share, surface.roughness, head_on, screen_space.reach, screen_space.thickness, screen_space.steps, 0);
    }
    // A planar mirror that covers the pixel leaves nothing to trace.
    request.share *= f32(mirrored_at(pixel).a < 0.996);
    request.roughness = saturate(request.roughness * sqrt(screen_space.blur));
    return request;
}
