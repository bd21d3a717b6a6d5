// Decides whether a pixel traces an SSR ray, and with which parameters: those of its reflective box, or else its
// material's.

import specula::anisotropy::widest_roughness;
import specula::box::{box_backward, facing};
import specula::mirrors::mirrored_at;
import specula::response::mean_f0;
import specula::ssr::ssr_weight;
import specula::surface::Surface;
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
// 1 + the index of each pixel's box, or 0.
var regions: texture_2d<u32>;

override REGIONS = false;

struct RayRequest {
    // The weight of the ray's hit; 0 for no ray.
    weight: f32,
    roughness: f32,
    f0: f32,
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
        let weight = facing(surface.normal, box_backward(box.pose), box.facing_cos);
        let f0 = select(1, box.strength, box.fresnel != 0);
        request = RayRequest(weight, box.roughness, f0, box.reach, box.thickness, box.steps, region);
    } else if surface.lit && surface.reflectivity > 0 {
        let roughness = widest_roughness(surface);
        let weight = ssr_weight(roughness);
        let f0 = mean_f0(surface);
        request = RayRequest(weight, roughness, f0, screen_space.reach, screen_space.thickness, screen_space.steps, 0);
    }
    // A planar mirror that covers the pixel leaves nothing to trace.
    request.weight *= f32(mirrored_at(pixel).a < 0.996);
    request.roughness = saturate(request.roughness * sqrt(screen_space.blur));
    return request;
}
