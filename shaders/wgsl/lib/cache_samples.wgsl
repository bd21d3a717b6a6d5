// The samples of one update of the radiance cache, and the table in which each bucket's are summed.

import specula::radiance_cache::{CACHE_WAYS, CacheCell};

struct CacheUpdate {
    // Varies the paths.
    seed: u32,
    // The factor on the weight of the earlier samples.
    retention: f32,
}

var<uniform> update: CacheUpdate;

// The vertices of a training path. Each gives one sample.
const PATH_VERTICES = 4u;

// Sums are in fixed point, since integer atomics give the same result in any order.
const FIXED_POINT_SCALE = 4096.0;
const MAX_SAMPLE = 250.0;
// A way's words: the red, green and blue sums, and the number of samples.
const SUM_WORDS = 4u;

struct CacheSample {
    cell: CacheCell,
    // Pre-exposed radiance, as half floats.
    radiance: vec2u,
}

fn way_index(bucket: u32, way: u32) -> u32 {
    return bucket * CACHE_WAYS + way;
}
