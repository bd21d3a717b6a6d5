// A cube map into one map of a tile: its mean over a GGX lobe seen head-on, or over the cosine lobe.
//
// Each sample reads the mip whose texels are as large as the sample's share of the lobe, so that
// nothing falls between samples and a sun leaves no fireflies (Colbert and Krivanek).

import specula::ggx::{distribution, unshadowed, visible_normal};
import specula::math::{PI, frame_around};
import specula::sphere::map_direction;

struct Filtering {
    corner: vec2u,
    side: u32,
    samples: u32,
    alpha: f32,
    diffuse: u32,
}

var<uniform> filtering: Filtering;
var cube: texture_cube<f32>;
var linear: sampler;
var atlas: texture_storage_2d<rgba16float, write>;

const GOLDEN = 0.618034;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let frame = frame_around(map_direction(id.xy, f32(filtering.side)), vec3f(0.48, 0.6, 0.64));
    let side = f32(textureDimensions(cube).x);
    let texel_angle = 4 * PI / (6 * side * side);
    var sum = vec4f(0);
    for (var index = 0u; index < filtering.samples; index++) {
        let sample = lobe_sample(vec2f((f32(index) + 0.5) / f32(filtering.samples), fract(f32(index) * GOLDEN)));
        let mip = 0.5 * log2(max(1 / (f32(filtering.samples) * sample.density * texel_angle), 1));
        sum += vec4f(textureSampleLevel(cube, linear, frame * sample.direction, mip).rgb, 1) * sample.weight;
    }
    textureStore(atlas, filtering.corner + id.xy, sum / sum.a);
}

struct LobeSample {
    direction: vec3f,
    weight: f32,
    density: f32,
}

fn lobe_sample(random: vec2f) -> LobeSample {
    const UP = vec3f(0, 0, 1);
    if filtering.alpha == 0 {
        return LobeSample(UP, 1, 1e12);
    }
    // At an alpha of 1, the normals that are seen head-on are cosine-distributed.
    let facet = visible_normal(UP, filtering.alpha, random);
    if filtering.diffuse != 0 {
        return LobeSample(facet, 1, max(facet.z, 0.3) / PI);
    }
    let direction = reflect(-UP, facet);
    return LobeSample(direction, unshadowed(direction.z, 1, filtering.alpha), distribution(facet.z, filtering.alpha) / 4);
}
