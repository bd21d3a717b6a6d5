// Adds each sample of the radiance cache to the sums of its cell, if that has won a way.

import specula::cache_samples::{CacheSample, FIXED_POINT_SCALE, SUM_WORDS, update, way_index};
import specula::radiance_cache::CACHE_WAYS;
import specula::random::{random, seed_random};

var<storage> samples: array<CacheSample>;
var<storage> claims: array<u32>;
var<storage, read_write> sums: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let sample = samples[id.x];
    let first = way_index(sample.cell.bucket, 0);
    let matches = vec4u(claims[first], claims[first + 1], claims[first + 2], claims[first + 3]) == vec4u(sample.cell.checksum);
    if sample.cell.checksum != 0 && any(matches) {
        seed_random(id.xy, update.seed);
        // Rounding at random keeps the mean of a dim light.
        let fixed = vec3u(vec3f(unpack2x16float(sample.radiance.x), unpack2x16float(sample.radiance.y).x) * FIXED_POINT_SCALE + random());
        let word = SUM_WORDS * (first + dot(vec4u(matches), vec4u(0, 1, 2, 3)));
        atomicAdd(&sums[word], fixed.r);
        atomicAdd(&sums[word + 1], fixed.g);
        atomicAdd(&sums[word + 2], fixed.b);
        atomicAdd(&sums[word + 3], 1);
    }
}
