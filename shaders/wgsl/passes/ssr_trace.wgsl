// Traces each listed pixel's reflection, and writes the colour that it finds times its confidence.

import specula::finish::load_leading;
import specula::fog::{air_along, seen_through};
import specula::gloss::{glossy_ray, landing_mip, pack_guide};
import specula::math::storable;
import specula::regions::request;
import specula::response::linear;
import specula::surface::{depth_at, is_sky, position_at};
import specula::tiles::{TILE, TILES_A_ROW};
import specula::trace::trace;
import specula::view::{center, on_screen, sight, view, view_position};

var<storage> tiles: array<u32>;
// The colour from its top left corner, with mips if anything is rough.
var picture: texture_2d<f32>;
var found: texture_storage_2d<rgba16float, write>;
var guide: texture_storage_2d<rg32uint, write>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let tile = tiles[group.y * TILES_A_ROW + group.x] - 1;
    let pixel = vec2u(tile & 0xffff, tile >> 16) * TILE + within.xy;
    if !on_screen(pixel) || is_sky(pixel) {
        return;
    }
    let surface = load_leading(pixel);
    let wish = request(pixel, surface);
    if wish.share == 0 {
        return;
    }
    let depth = depth_at(pixel);
    let ray = glossy_ray(pixel, surface.normal, -sight(center(pixel)), wish.roughness, wish.head_on);
    // A bump can turn a ray into its own surface, where the screen has nothing to tell.
    let steps = select(wish.steps, 0, dot(ray.direction, surface.smooth_normal) < -0.02);
    let hit = trace(view_position(center(pixel), depth), ray.direction, wish.reach, wish.thickness, steps);
    var radiance = vec3f(0);
    if ray.spread == 0 {
        radiance = textureLoad(picture, hit.pixel, 0).rgb;
    } else if hit.confidence > 0 {
        let mip = landing_mip(ray, hit.distance, depth_at(hit.pixel));
        let at = min(center(hit.pixel), view.size - 0.5 * exp2(mip));
        radiance = textureSampleLevel(picture, linear, at / vec2f(textureDimensions(picture)), mip).rgb;
    }
    radiance = seen_through(air_along(position_at(pixel), ray.direction, hit.distance), radiance);
    textureStore(found, pixel, vec4f(storable(radiance), 1) * hit.confidence);
    textureStore(guide, pixel, vec4u(pack_guide(depth, surface.smooth_normal, wish.roughness, ray.weight), 0, 0));
}
