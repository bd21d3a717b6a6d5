// A cube map into one map of a tile: its mean over a GGX lobe seen head-on, or over the cosine lobe.

import specula::ggx::{distribution, unshadowed, visible_normal};
import specula::math::{PI, frame_around};
import specula::cube_maps::{cube_direction, map_direction};

struct Filtering {
    corner: vec2u,
    side: u32,
    alpha: f32,
    diffuse: u32,
    // The samples of a narrow lobe.
    samples: u32,
    // With none, the mip of which a wide lobe weighs every texel.
    mip: u32,
}

var<uniform> filtering: Filtering;
var cube: texture_cube<f32>;
var faces: texture_2d_array<f32>;
var linear: sampler;
var atlas: texture_storage_2d<rgba16float, write>;

const UP = vec3f(0, 0, 1);
const GOLDEN = 0.618034;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(3, 2) * filtering.side) {
        return;
    }
    let axis = map_direction(id.xy, filtering.side);
    var sum = vec4f(textureSampleLevel(cube, linear, axis, 0).rgb, 1);
    if filtering.samples == 0 {
        sum = summed(axis);
    } else if filtering.alpha > 0 {
        sum = sampled(axis);
    }
    textureStore(atlas, filtering.corner + id.xy, sum / sum.a);
}

// Each sample reads the mip whose texels are as large as the sample's share of the lobe, so that
// nothing falls between samples and a sun leaves no fireflies (Colbert and Krivanek).
fn sampled(axis: vec3f) -> vec4f {
    let frame = frame_around(axis, vec3f(0.48, 0.6, 0.64));
    let side = f32(textureDimensions(cube).x);
    let texel_angle = 4 * PI / (6 * side * side);
    let count = f32(filtering.samples);
    var sum = vec4f(0);
    for (var index = 0.0; index < count; index += 1) {
        let facet = visible_normal(UP, filtering.alpha, vec2f((index + 0.5) / count, fract(index * GOLDEN)));
        let direction = reflect(-UP, facet);
        let mip = 0.5 * log2(max(4 / (count * distribution(facet.z, filtering.alpha) * texel_angle), 1));
        sum += vec4f(textureSampleLevel(cube, linear, frame * direction, mip).rgb, 1) * unshadowed(direction.z, 1, filtering.alpha);
    }
    return sum;
}

// Samples would leave ripples around a sun, which show on a surface this smoothly lit.
fn summed(axis: vec3f) -> vec4f {
    let side = textureDimensions(faces, filtering.mip).x;
    var sum = vec4f(0);
    for (var row = 0u; row < 6 * side; row++) {
        let face = row / side;
        for (var texel = vec2u(0, row % side); texel.x < side; texel.x++) {
            let direction = cube_direction(face, (vec2f(texel) + 0.5) / f32(side) * 2 - 1);
            let nearness = inverseSqrt(dot(direction, direction));
            let cosine = saturate(dot(direction, axis) * nearness);
            let glossy = distribution(sqrt(0.5 + 0.5 * cosine), filtering.alpha) * unshadowed(cosine, 1, filtering.alpha);
            let weight = select(glossy, cosine, filtering.diffuse != 0) * nearness * nearness * nearness;
            sum += vec4f(textureLoad(faces, texel, face, filtering.mip).rgb, 1) * weight;
        }
    }
    return sum;
}
