// Traces each listed pixel's reflection, and writes the colour that it finds times its confidence.

import specula::gloss::{glossy_ray, pack_guide};
import specula::regions::request;
import specula::surface::{depth_at, is_sky, load_surface};
import specula::tiles::{TILE, TILES_A_ROW};
import specula::trace::trace;
import specula::view::{center, on_screen, sight, view_position};

var<storage> tiles: array<u32>;
var color: texture_2d<f32>;
var found: texture_storage_2d<rgba16float, write>;
var guide: texture_storage_2d<rg32uint, write>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let tile = tiles[group.y * TILES_A_ROW + group.x] - 1;
    let pixel = vec2u(tile & 0xffff, tile >> 16) * TILE + within.xy;
    if !on_screen(pixel) || is_sky(pixel) {
        return;
    }
    let surface = load_surface(pixel);
    let wish = request(pixel, surface);
    if wish.share == 0 {
        return;
    }
    let depth = depth_at(pixel);
    let ray = glossy_ray(pixel, surface.normal, -sight(center(pixel)), wish.roughness);
    // A bump can turn a ray into its own surface; it then skims along it.
    let direction = normalize(ray.direction + surface.smooth_normal * max(0.01 - dot(ray.direction, surface.smooth_normal), 0));
    let hit = trace(view_position(center(pixel), depth), direction, wish.reach, wish.thickness, wish.steps);
    textureStore(found, pixel, vec4f(textureLoad(color, hit.pixel, 0).rgb, 1) * hit.confidence);
    textureStore(guide, pixel, vec4u(pack_guide(depth, surface.smooth_normal, wish.roughness, ray.weight), 0, 0));
}
