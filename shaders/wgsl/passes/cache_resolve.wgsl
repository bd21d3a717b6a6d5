// Blends one update's sums into a bucket of the radiance cache. A new cell replaces the one with the least weight.

import specula::cache_samples::{FIXED_POINT_SCALE, update, way_index};
import specula::radiance_cache::{CACHE_WAYS, WEIGHT_BITS, load_way, way_texel, way_weight};
import specula::view::view;

var<storage> claims: array<u32>;
var<storage> sums: array<vec4u>;
var updated_cache: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var ways: array<vec4u, CACHE_WAYS>;
    for (var index = 0u; index < CACHE_WAYS; index++) {
        let way = load_way(id.x, index);
        ways[index] = vec4u(with_weight(way.x, way_weight(way) * update.retention), way.yzw);
    }
    for (var claim = 0u; claim < CACHE_WAYS && claims[way_index(id.x, claim)] != 0; claim++) {
        let checksum = claims[way_index(id.x, claim)];
        let sum = vec4f(sums[way_index(id.x, claim)]);
        let heads = vec4u(ways[0].x, ways[1].x, ways[2].x, ways[3].x);
        // The cell's own way ranks first, and then the lightest.
        let ranks = select((heads & vec4u(WEIGHT_BITS)) + 1, vec4u(0), (heads & vec4u(~WEIGHT_BITS)) == vec4u(checksum)) * CACHE_WAYS + vec4u(0, 1, 2, 3);
        let rank = min(min(ranks.x, ranks.y), min(ranks.z, ranks.w));
        let way = ways[rank % CACHE_WAYS];
        let kept = way_weight(way) * f32(rank < CACHE_WAYS);
        let light = (bitcast<vec3f>(way.yzw) * kept + sum.rgb / (FIXED_POINT_SCALE * view.pre_exposure)) / (kept + sum.a);
        ways[rank % CACHE_WAYS] = vec4u(with_weight(checksum, kept + sum.a), bitcast<vec3u>(light));
    }
    for (var index = 0u; index < CACHE_WAYS; index++) {
        textureStore(updated_cache, way_texel(id.x, index), select(vec4u(0), ways[index], (ways[index].x & WEIGHT_BITS) != 0));
    }
}

fn with_weight(checksum: u32, weight: f32) -> u32 {
    return (checksum & ~WEIGHT_BITS) | min(u32(weight * 4), WEIGHT_BITS);
}
